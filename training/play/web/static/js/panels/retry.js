// A second try at a move of a reviewed game. The new move is judged, and the answer shown only when it is asked for.

import { get, post } from "../api.js";
import { button, h } from "../dom.js";
import { announce } from "../notices.js";
import { link } from "../visit.js";
import { counted } from "../words.js";
import { working } from "./fields.js";
import { moveLabel } from "./move-list.js";
import { betterMove, judgement, pointsLost } from "./verdicts.js";

/** It starts a game before that move, against the same opponent. @param {string} file @param {number} game @param {string} judge @param {Decision} decision */
export function retryButton(file, game, judge, { number, player }) {
  const start = async () => {
    const { key } = await post(["games"], { seat: player, moment: { file, game, move: number - 1, alone: true } });
    location.hash = link("play", key, file, game, number, judge);
  };
  const run = (/** @type {MouseEvent} */ event) => working(/** @type {Element} */ (event.currentTarget), start);
  return button("Try again", run, { class: "button small", "aria-label": `Try again: move ${number}` });
}

export class Retry {
  /** @type {Decision | null} */
  first = null;
  /** The new move's text, and its verdict once that has come. @type {{text?: string, decision?: Decision}} */
  tried = {};
  isAnswerShown = false;

  /** @param {string} key of the new game @param {string[]} parts of the address @param {() => unknown} draw */
  constructor(key, [file, game, move, judge], draw) {
    this.path = ["files", key, 1, "moves", 1];
    this.judge = judge;
    this.review = link("review", file, game, move);
    this.draw = draw;
    get(["files", file, game, "moves", move], { judge }).then((first) => {
      this.first = first;
      draw();
    });
  }

  /** @param {Entry[]} log */
  async follow(log) {
    const text = log[0]?.text;
    if (text === this.tried.text) return;
    /** @type {Retry["tried"]} */
    const tried = { text };
    [this.tried, this.isAnswerShown] = [tried, false];
    if (!text) return;
    const decision = await get(this.path, { judge: this.judge });
    tried.decision = decision;
    announce(`That gives up ${counted(pointsLost(decision), "point")}.`);
    this.draw();
  }

  /** @param {Scene} scene @param {() => unknown} takeBack */
  view({ names, rules }, takeBack) {
    const { first, tried } = this;
    const points = (/** @type {Decision} */ decision) => counted(pointsLost(decision), "point");
    const reveal = () => {
      this.isAnswerShown = true;
      this.draw();
    };
    const result = tried.decision && [
      h("p", {}, "Now ", moveLabel(tried.decision.move), " ", h("b", {}, outcome(tried.decision))),
      judgement(tried.decision, names),
    ];
    return h(
      "section",
      { class: "verdict", "aria-label": "Second try" },
      h(
        "div",
        { class: "row" },
        button("Once more", takeBack, { class: "small", disabled: !tried.text }),
        button("Show the answer", reveal, { class: "small", disabled: !tried.decision?.better }),
        h("a", { class: "button small", href: this.review }, "Review"),
      ),
      result ?? h("p", {}, tried.text ? "Judging your move…" : "Find a better move."),
      first && h("p", {}, "In the game, ", moveLabel(first.move), ` gave up ${points(first)}.`),
      this.isAnswerShown && tried.decision && betterMove(tried.decision, rules),
    );
  }
}

/** @param {Decision} decision */
function outcome(decision) {
  return decision.better ? `gives up ${counted(pointsLost(decision), "point")}.` : "is as good as any.";
}
