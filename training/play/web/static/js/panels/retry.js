// A second try at a move of a reviewed game. The new turn is judged, and the answer shown only when it is asked for.

import { get, post } from "../api.js";
import { button, h } from "../dom.js";
import { announce } from "../notices.js";
import { link } from "../visit.js";
import { counted } from "../words.js";
import { judgedBy, offeredJudge, working } from "./fields.js";
import { moveLabel } from "./move-list.js";
import { betterMove, judgement, pointsLost } from "./verdicts.js";

/** It starts a game before that move, against the same opponent. @param {string} file @param {number} game @param {string} judge @param {Decision} decision */
export function retryButton(file, game, judge, { number, player }) {
  const start = async () => {
    const { key } = await post(["games"], { seat: player, moment: { file, game, move: number - 1, is_try: true } });
    location.hash = link("play", key, file, game, number, judge);
  };
  const run = (/** @type {MouseEvent} */ event) => working(/** @type {Element} */ (event.currentTarget), start);
  return button("Try again", run, { class: "button small", "aria-label": `Try again: move ${number}` });
}

export class Retry {
  /** The turn as it was played in the game. @type {Turn | null} */
  first = null;
  /** The new turn once it is whole, and its verdict or why there is none. @type {{text: string, turn?: Turn, problem?: string}} */
  tried = { text: "" };
  /** @type {Turn | null} */
  answer = null;

  /** @param {string} key of the new game @param {string[]} parts of the address @param {Rules} rules @param {() => unknown} draw */
  constructor(key, [file, game, move, judge], rules, draw) {
    this.path = ["files", key, 1, "turns", 1];
    this.judge = offeredJudge(rules.tactics, judge);
    this.review = link("review", file, game, move, this.judge);
    this.draw = draw;
    get(["files", file, game, "turns", move], { judge: this.judge }).then((first) => {
      this.first = first;
      draw();
    });
  }

  /** @param {Entry[]} log @param {Scene} scene */
  async follow(log, { viewer, to_move }) {
    const end = log.findIndex(
      (entry, index) => entry.ends_round || (index + 1 < log.length ? log[index + 1].player : to_move) !== viewer,
    );
    const text = `${log.slice(0, end + 1).map((entry) => entry.text)}`;
    if (text === this.tried.text) return;
    /** @type {Retry["tried"]} */
    const tried = { text };
    this.tried = tried;
    if (!text) return;
    await get(this.path, { judge: this.judge }).then(
      (turn) => {
        tried.turn = turn;
        announce(`That ${outcome(turn)}`);
      },
      (error) => Object.assign(tried, { problem: error.message }),
    );
    this.draw();
  }

  /** The answer's next move, for as long as the new turn follows it. @param {Entry[]} log @returns {BoardOptions} */
  onBoard(log) {
    if (!this.answer) return {};
    const { moves, at, better, choice, player } = this.answer;
    const line = [...moves.slice(0, at), better, choice];
    const move = log.every((entry, index) => entry.text === line[index]?.text) && line[log.length];
    return move ? { suggestion: { move, player, label: "Better" } } : {};
  }

  /** @param {Scene} scene @param {boolean} hasMoved @param {() => unknown} takeBack */
  view({ names, rules }, hasMoved, takeBack) {
    const { first, answer } = this;
    const { text, turn, problem } = this.tried;
    const known = turn?.better ? turn : first;
    const reveal = () => {
      this.answer = known;
      return hasMoved ? takeBack() : this.draw();
    };
    const waiting = text ? (problem ?? "Judging your turn…") : !answer && "Find a better turn.";
    return h(
      "section",
      { class: "verdict", "aria-label": "Second try" },
      turn
        ? [h("p", {}, "Now ", movesOf(turn.moves), " ", h("b", {}, outcome(turn))), judgement(turn, names)]
        : waiting && h("p", {}, waiting),
      h(
        "div",
        { class: "row tight" },
        button("Once more", takeBack, { class: "small", disabled: !hasMoved }),
        button("Show the answer", reveal, { class: "small", disabled: !known?.better || (answer && !hasMoved) }),
        h("a", { class: "button small", href: this.review }, "Review"),
      ),
      first && h("p", {}, "In the game, ", movesOf(first.moves), ` gave up ${counted(pointsLost(first), "point")}.`),
      answer && !text && [answer !== first && triedLine(answer), betterMove(answer, rules)],
      judgedBy(this.judge),
    );
  }
}

/** Which move of a try the answer is about. @param {Turn} turn */
function triedLine({ moves, at, move }) {
  return h("p", {}, at > 0 ? ["After ", movesOf(moves.slice(0, at)), ", you"] : "You", " tried ", moveLabel(move), ".");
}

/** @param {Move[]} moves */
function movesOf(moves) {
  return moves.map((move, index) => [index > 0 && ", ", moveLabel(move)]);
}

/** @param {Turn} turn */
function outcome(turn) {
  return turn.is_best ? "is as good as any." : `gives up ${counted(pointsLost(turn), "point")}.`;
}
