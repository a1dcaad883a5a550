// Lists that are updated in place, and that keep still while somebody is reaching for them.

/** How long a list keeps still after the pointer last moved over it. */
const SETTLE_MS = 1000;
/** Hovering or a stuck touch must not hide a change for longer than this. */
const LONGEST_HOLD_MS = 4000;

/** Knows whether a finger or a mouse is at work in an element. */
export class Hand {
  #isDown = false;
  #movedAt = Number.NEGATIVE_INFINITY;

  /** @param {HTMLElement} area */
  constructor(area) {
    const moved = () => {
      this.#movedAt = performance.now();
    };
    const lifted = () => {
      if (this.#isDown) moved();
      this.#isDown = false;
    };
    area.addEventListener("pointerdown", () => {
      this.#isDown = true;
    });
    for (const type of ["pointermove", "touchmove", "wheel"]) area.addEventListener(type, moved, { passive: true });
    for (const type of ["pointerup", "pointercancel", "blur"]) window.addEventListener(type, lifted);
  }

  get isNear() {
    return this.#isDown || performance.now() - this.#movedAt < SETTLE_MS;
  }
}

/**
 * @template T
 * @typedef {{element: HTMLElement, update(item: T): void}} Row
 */

/** @template T */
export class SteadyList {
  /** @type {Map<string, Row<T>>} in the order shown */
  #rows = new Map();
  /** @type {number | null} */
  #heldSince = null;
  #parent;
  #hand;
  #keyOf;
  #create;

  /**
   * @param {HTMLElement} parent holds the rows and nothing else
   * @param {Hand} hand
   * @param {(item: T) => string} keyOf
   * @param {(item: T) => Row<T>} create
   */
  constructor(parent, hand, keyOf, create) {
    this.#parent = parent;
    this.#hand = hand;
    this.#keyOf = keyOf;
    this.#create = create;
  }

  /**
   * What the rows say changes at once. Their coming, going and moving waits for the hand to leave.
   * @param {T[]} items
   * @param {boolean} isAskedFor the user made this change, so it does not wait
   */
  update(items, isAskedFor = false) {
    const wanted = new Map(items.map((item) => [this.#keyOf(item), item]));
    const shown = [...this.#rows.keys()];
    const isSame = shown.length === wanted.size && [...wanted.keys()].every((key, index) => key === shown[index]);
    if (isSame) this.#heldSince = null;
    else if (isAskedFor || !this.#holds()) this.#arrange(wanted);
    for (const [key, item] of wanted) this.#rows.get(key)?.update(item);
  }

  #holds() {
    this.#heldSince ??= performance.now();
    return this.#rows.size > 0 && this.#hand.isNear && performance.now() - this.#heldSince < LONGEST_HOLD_MS;
  }

  /** @param {Map<string, T>} wanted */
  #arrange(wanted) {
    const focused = document.activeElement;
    for (const [key, row] of this.#rows) if (!wanted.has(key)) row.element.remove();
    this.#rows = new Map([...wanted].map(([key, item]) => [key, this.#rows.get(key) ?? this.#create(item)]));
    let next = this.#parent.firstElementChild;
    for (const { element } of this.#rows.values()) {
      if (element === next) next = next.nextElementSibling;
      else this.#parent.insertBefore(element, next);
    }
    if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
    this.#heldSince = null;
  }
}
