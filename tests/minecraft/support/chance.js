// Random choices that a seed repeats.

import { createHash } from "node:crypto";

export class Chance {
  #seed;
  #draws = 0;

  constructor(seed) {
    this.#seed = seed;
  }

  between(low, high) {
    const digest = createHash("sha256")
      .update(`${this.#seed}/${this.#draws++}`)
      .digest();
    return low + ((high - low) * digest.readUInt32BE()) / 2 ** 32;
  }

  pick(choices) {
    return choices[Math.floor(this.between(0, choices.length))];
  }

  gaussian(deviation) {
    return deviation * Math.sqrt(-2 * Math.log(1 - this.between(0, 1))) * Math.cos(this.between(0, 2 * Math.PI));
  }
}
