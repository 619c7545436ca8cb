// The best moves in a position.

import { h } from "../dom.js";
import { percent, whose, worth } from "../words.js";
import { moveLabel } from "./move-list.js";

const LISTED = 5;

/** Advice, and which of its moves the board shows. */
export class AdviceBox {
  /** @param {Advice} advice @param {() => unknown} onChange */
  constructor(advice, onChange) {
    this.advice = advice;
    this.onChange = onChange;
    this.shown = 0;
  }

  /** @returns {BoardOptions} */
  onBoard() {
    const { moves, player, exact } = this.advice;
    const move = moves[this.shown];
    return { odds: this.advice, suggestion: { move, player, label: worth(move.chance, exact) } };
  }

  inWords() {
    const [{ words, chance }] = this.advice.moves;
    return `Best: ${words} (${worth(chance, this.advice.exact)}).`;
  }

  /** @param {string[]} names */
  draw(names) {
    const { adviser, player, exact, horizon, moves } = this.advice;
    const rows = moves.slice(0, LISTED).map((move, index) => {
      const onclick = () => {
        this.shown = index;
        this.onChange();
      };
      const state = { "aria-pressed": String(index === this.shown) };
      return h(
        "button",
        { type: "button", class: "gauge", style: { "--share": percent(move.chance) }, ...state, onclick },
        moveLabel(move),
        h("b", {}, worth(move.chance, exact)),
      );
    });
    const meaning = exact
      ? `${whose(names[player])} exact result in the ${horizon}, with best play.`
      : `${whose(names[player])} chance to win the ${horizon}, as ${adviser} sees it. At each stone: who is likely to take it.`;
    return h("section", { class: "advice", "aria-label": "Best moves" }, rows, h("p", { class: "aside" }, meaning));
  }
}
