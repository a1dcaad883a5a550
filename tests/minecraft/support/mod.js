// Stands in for the Fabric mod of Laffan and others (2022): a TCP server that speaks for one player.

import { once } from "node:events";
import { createServer } from "node:net";
import { Vec3 } from "vec3";
import { Nodes } from "./nodes.js";

const [LOCATION, NODES, DRAW, RESET] = [1, 2, 3, 4];
const [END, NODE, EDGE] = [0, 1, 2];
const RECORD_BYTES = { [NODE]: 24, [EDGE]: 12 };
const RECORDING_MS = 250;

function pack(write, values) {
  const bytes = Buffer.alloc(4 * values.length);
  for (const [index, value] of values.entries()) bytes[write](value, 4 * index);
  return bytes;
}

export const integers = (...values) => pack("writeInt32BE", values);
export const floats = (...values) => pack("writeFloatBE", values);

export class Mod {
  #server = createServer({ noDelay: true }, (socket) => this.#serve(socket));
  #sockets = new Set();
  #player;
  #recorder;
  #listings = 0;
  /** How many locations have been asked for, with a player loaded and without. */
  polls = { loaded: 0, unloaded: 0 };

  /** `player.pose` is `{ position, yaw }`, or undefined while no player is loaded. */
  constructor(player, chance) {
    this.#player = player;
    this.store = new Nodes(chance);
  }

  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.port = this.#server.address().port;
  }

  /** What `/start` does. */
  startRecording() {
    let last;
    this.#recorder = setInterval(() => {
      const position = this.#player.pose?.position;
      if (position && !last?.equals(position)) this.store.record(position);
      last = position;
    }, RECORDING_MS);
  }

  get connections() {
    return this.#sockets.size;
  }

  async close() {
    clearInterval(this.#recorder);
    for (const socket of this.#sockets) socket.destroy();
    await new Promise((resolve) => this.#server.close(resolve));
  }

  #serve(socket) {
    this.#sockets.add(socket);
    socket.on("close", () => this.#sockets.delete(socket));
    socket.on("error", () => socket.destroy());
    // There is no framing, so the reader yields how many bytes it needs next.
    const reader = this.#read(socket);
    let [held, wanted] = [Buffer.alloc(0), reader.next().value];
    socket.on("data", (data) => {
      held = Buffer.concat([held, data]);
      while (socket.writable && held.length >= wanted) {
        [held, wanted] = [held.subarray(wanted), reader.next(held.subarray(0, wanted)).value];
      }
    });
  }

  *#read(socket) {
    for (;;) {
      const [request] = yield 1;
      if (request === LOCATION) socket.write(this.#location());
      else if (request === NODES) this.#list(socket);
      else if (request === DRAW) yield* this.#draw();
      else if (request === RESET) this.store.reset();
      else this.store.mistakes.push(`request ${request} is unknown`);
    }
  }

  #location() {
    const { pose } = this.#player;
    this.polls[pose ? "loaded" : "unloaded"]++;
    return pose ? floats(...pose.position.toArray(), pose.yaw) : floats(0, 0, 0, 0);
  }

  /** While it records, listings take turns: one is cut short, one has a surplus record, and one is sound. */
  #list(socket) {
    const { pose } = this.#player;
    const race = this.#recorder && pose ? ["cut", "surplus", "none"][this.#listings++ % 3] : "none";
    const count = integers(this.store.nodes.size);
    if (race === "surplus") this.store.record(pose.position);
    const records = [...this.store.nodes].flatMap(([id, { position }]) => [
      integers(id, id >> 16, id & 0xffff),
      floats(...position.toArray()),
    ]);
    const reply = Buffer.concat([count, ...records]);
    if (race === "cut") socket.end(reply.subarray(0, reply.length / 2));
    else socket.write(reply);
  }

  *#draw() {
    for (let [tag] = yield 1; tag !== END; [tag] = yield 1) {
      if (!(tag in RECORD_BYTES)) {
        this.store.mistakes.push(`draw tag ${tag} is unknown`);
        continue;
      }
      const record = yield RECORD_BYTES[tag];
      if (tag === EDGE) this.store.drawEdge(record.readInt32BE(0), record.readInt32BE(4), record.readUInt32BE(8));
      else {
        const position = new Vec3(...[4, 8, 12].map((offset) => record.readFloatBE(offset)));
        this.store.drawNode(record.readInt32BE(0), position, record.readUInt32BE(16), record.readFloatBE(20));
      }
    }
  }
}
