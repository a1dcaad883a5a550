// The mod's store of nodes and edges: those that it records, and those that it is told to draw.

const WHITE = 0xffffffff;
const JITTER_M = 0.8;
const PLAYER = 1;

const isClear = (colour) => (colour & 0xff) === 0;

export class Nodes {
  /** By id: `{ position, colour, size }`. */
  nodes = new Map();
  /** By their ends: `{ a, b, colour }`. */
  edges = new Map();
  /** Draw records that the mod would take without complaint, but that cannot have done what was meant. */
  mistakes = [];
  #recorded = new Set();
  #chance;

  constructor(chance) {
    this.#chance = chance;
  }

  /** The nodes that were drawn and not recorded, as `{ id, position, colour, size }`. */
  get drawn() {
    return [...this.nodes].filter(([id]) => !this.#recorded.has(id)).map(([id, node]) => ({ id, ...node }));
  }

  record(position) {
    const id = (PLAYER << 16) | this.#recorded.size;
    const jitter = () => this.#chance.gaussian(JITTER_M);
    this.#recorded.add(id);
    this.nodes.set(id, { position: position.offset(jitter(), Math.abs(jitter()), jitter()), colour: WHITE, size: 1 });
  }

  drawNode(id, position, colour, size) {
    if (id < 0) return this.#note(`node ${id} has a negative id`);
    if (this.#recorded.has(id)) this.#note(`node ${id} was recorded, and has been drawn over`);
    if (isClear(colour)) return void this.nodes.delete(id);
    if (![...position.toArray(), size].every(Number.isFinite)) this.#note(`node ${id} is not finite`);
    const kept = position.y <= 0 ? this.nodes.get(id)?.position : undefined;
    if (kept && !kept.equals(position)) this.#note(`node ${id} stays at ${kept}, and cannot move to ${position}`);
    this.nodes.set(id, { position: kept ?? position, colour, size });
  }

  drawEdge(a, b, colour) {
    if (!this.nodes.has(a) || !this.nodes.has(b)) {
      if (!isClear(colour)) this.#note(`edge ${a}-${b} lacks an end`);
    } else if (isClear(colour)) this.edges.delete(`${a}-${b}`);
    else this.edges.set(`${a}-${b}`, { a, b, colour });
  }

  reset() {
    this.edges.clear();
    for (const node of this.nodes.values()) node.colour = WHITE;
  }

  #note(mistake) {
    this.mistakes.push(mistake);
  }
}
