// A flying-squid server that holds the house. It reads stdin, traps errors and leaves timers running, so it gets a
// process of its own.

import { fork } from "node:child_process";
import { once } from "node:events";

export const VERSION = "1.18.2";

export class World {
  #child = fork(new URL("world-process.js", import.meta.url), { stdio: ["ignore", "ignore", "inherit", "ipc"] });
  #ended = once(this.#child, "exit");

  /** Resolves once the house is built. */
  port = Promise.race([
    once(this.#child, "message").then(([port]) => port),
    this.#ended.then(([code]) => Promise.reject(new Error(`the Minecraft server ended with code ${code}`))),
  ]);

  async close() {
    this.#child.kill("SIGKILL");
    await this.#ended;
  }
}
