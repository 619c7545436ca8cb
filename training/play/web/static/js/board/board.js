// The board, with a panel beside it. It draws what it is given, and knows no rule.

import { h, patch, redraw } from "../dom.js";
import { onKeys, whileHere } from "../visit.js";
import { bar } from "./bars.js";
import { allowDragging } from "./dragging.js";
import { field } from "./field.js";
import { glide, whereabouts } from "./motion.js";
import { Pieces } from "./pieces.js";

export class Board {
  element = h("section", { class: "board", "aria-label": "The board" });
  /** @type {Promise<unknown>} */
  #gliding = Promise.resolve();

  /** Take over the screen. @param {HTMLElement} root @param {string} title @param {Node[]} panel */
  constructor(root, title, ...panel) {
    const heading = h("h1", { class: "unseen" }, title);
    const screen = h("div", { class: "table" }, heading, this.element, h("aside", { class: "panel" }, panel));
    allowDragging(screen);
    redraw(root, screen);
  }

  /** @param {Scene} scene @param {BoardOptions} options */
  draw(scene, options = {}) {
    const before = whereabouts();
    const pieces = new Pieces(scene, options);
    document.querySelector(".dragged")?.remove();
    patch(this.element, bar(pieces, 1 - scene.viewer), field(pieces), bar(pieces, scene.viewer));
    this.#gliding = glide(this.element, before);
  }

  /** Until the cards have come to rest. */
  settled() {
    return whileHere(this.#gliding);
  }

  /** The arrow keys go from one card or lit place to the next, and a digit is a click on that stone's near side. */
  listenToKeys() {
    const stones = [...Array(9).keys()].map((stone) => [stone + 1, () => this.#clickStone(stone)]);
    onKeys({ ArrowLeft: () => this.#step(-1), ArrowRight: () => this.#step(1), ...Object.fromEntries(stones) });
  }

  /** @param {number} stone */
  #clickStone(stone) {
    const targets = this.element.querySelectorAll(".column")[stone].querySelectorAll("button.target");
    /** @type {HTMLElement | undefined} */ ([...targets].at(-1))?.click();
  }

  /** @param {number} way */
  #step(way) {
    const selector = document.activeElement?.matches(".target") ? "button.target" : "button:not(.target)";
    const stops = /** @type {HTMLElement[]} */ ([...this.element.querySelectorAll(selector)]);
    const at = stops.indexOf(/** @type {HTMLElement} */ (document.activeElement));
    stops.at((at + way) % stops.length)?.focus();
  }
}
