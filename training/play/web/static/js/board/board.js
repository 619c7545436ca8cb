// The board, with a panel beside it. It draws what it is given, and knows no rule.

import { find, h } from "../dom.js";
import { onKeys } from "../visit.js";
import { bar } from "./bars.js";
import { startDragging } from "./dragging.js";
import { field } from "./field.js";
import { glide, isStill, whereabouts } from "./motion.js";
import { Pieces } from "./pieces.js";

export class Board {
  /** @type {Scene | null} */
  #scene = null;

  /** @param {Show} show @param {string} title */
  constructor(show, title) {
    this.show = show;
    this.title = title;
  }

  /** The whole screen. @param {Scene} scene @param {BoardOptions} options @param {Child[]} panel */
  draw(scene, options, ...panel) {
    const before = scene !== this.#scene && !isStill() && whereabouts();
    if (scene !== this.#scene) find(".dragged.dropped")?.remove();
    this.#scene = scene;
    const pieces = new Pieces(scene, options);
    const board = [bar(pieces, 1 - scene.viewer), field(pieces), bar(pieces, scene.viewer)];
    this.show(
      h(
        "div",
        { class: "table", onpointerdown: (/** @type {PointerEvent} */ down) => startDragging(down, options) },
        h("h1", { class: "unseen" }, this.title),
        h("section", { class: "board", "aria-label": "The board" }, board),
        h("aside", { class: "panel" }, panel),
      ),
    );
    if (before) glide(before);
  }
}

/** The arrow keys go from one card or lit place to the next, and a digit is a click on that stone's near side. */
export function listenToBoardKeys() {
  const lit = (/** @type {number} */ stone) => find(`.column:nth-child(${stone}) :is(.near, .marker) .target`);
  onKeys(Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8, 9].map((stone) => [stone, () => lit(stone)?.click()])));
  onKeys({ ArrowLeft: () => step(-1), ArrowRight: () => step(1) }, { mayRepeat: true });
}

/** @param {number} way */
function step(way) {
  const selector = document.activeElement?.matches(".target") ? ".target" : ":not(.target)";
  const stops = /** @type {HTMLElement[]} */ ([
    ...document.querySelectorAll(`.board button${selector}:not([aria-disabled])`),
  ]);
  const at = stops.indexOf(/** @type {HTMLElement} */ (document.activeElement));
  stops.at((at + way) % stops.length)?.focus();
}
