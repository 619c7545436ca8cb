// Going through a game, with the judge's verdict on each move.

import { address, get, post } from "../api.js";
import { Board } from "../board/board.js";
import { endOf } from "../board/field.js";
import { button, h, redraw } from "../dom.js";
import { checkbox, judgeField } from "../panels/fields.js";
import { chanceGraph } from "../panels/graph.js";
import { moveLine } from "../panels/move-list.js";
import { askToPlayOn } from "../panels/play-on.js";
import { betterMove, markBadge, tallies, verdict } from "../panels/verdicts.js";
import { link, onKeys } from "../visit.js";
import { rulesTitle, worth } from "../words.js";

/** @param {HTMLElement} root @param {string} file @param {string} game @param {string} [move] */
export async function review(root, file, game, move) {
  const screen = new ReviewScreen(root, file, Number(game), await get(["files", file, game], history.state ?? {}));
  screen.go(Number(move) || 0);
  await screen.analyse("hard");
}

class ReviewScreen {
  chart = h("section", { class: "stack" });
  controls = h("div", { class: "row stepper" });
  said = h("section", { class: "verdict", "aria-live": "polite" });
  list = h("ol", { class: "moves rest", "aria-label": "Moves" });
  options = h("div", { class: "stack" });
  at = 0;
  judge = "";
  isRevealed = Boolean(history.state?.reveal);
  /** @type {Analysis | null} */
  analysis = null;

  /** @param {HTMLElement} root @param {string} file @param {number} game @param {Replay} replay */
  constructor(root, file, game, replay) {
    this.file = file;
    this.game = game;
    this.replay = replay;
    this.board = new Board(root, "Review", this.chart, this.controls, this.said, this.list, this.options);
    const steps = { ArrowLeft: () => this.go(this.at - 1), ArrowRight: () => this.go(this.at + 1) };
    onKeys({ ...steps, Home: () => this.go(0), End: () => this.go(Infinity) });
  }

  get scene() {
    return this.replay.frames[this.at].scene;
  }

  /** @param {number} number */
  decision(number) {
    return this.analysis?.decisions.find((each) => each.number === number);
  }

  /** @param {string} judge */
  async analyse(judge) {
    this.judge = judge;
    this.drawOptions();
    for (let isDone = false; !isDone; ) {
      /** @type {Analysis} */
      const analysis = await post(["files", this.file, this.game, "analysis"], {}, { judge });
      if (this.judge !== judge) return;
      const before = JSON.stringify(this.decision(this.at));
      [this.analysis, isDone] = [analysis, analysis.done];
      this.drawProgress();
      if (JSON.stringify(this.decision(this.at)) !== before) this.drawMove();
    }
  }

  /** @param {number} move */
  go(move) {
    this.at = Math.max(0, Math.min(Math.round(move), this.replay.frames.length - 1));
    history.replaceState(history.state, "", link("review", this.file, this.game, this.at));
    this.drawMove();
    this.drawProgress();
    const line = /** @type {HTMLElement | null} */ (this.list.querySelector("[aria-current]"));
    this.list.scrollTop = (line?.offsetTop ?? 0) - this.list.clientHeight / 2;
  }

  /** @param {number} seat @param {boolean} reveal */
  async lookFrom(seat, reveal) {
    this.replay = await get(["files", this.file, this.game], { seat, reveal });
    this.isRevealed = reveal;
    history.replaceState({ seat, reveal }, "");
    this.go(this.at);
    this.drawOptions();
  }

  drawMove() {
    const frame = this.replay.frames[this.at];
    const move = betterMove(this.decision(this.at));
    const suggestion = move ? { move, player: frame.player, label: "Better" } : undefined;
    this.board.draw(frame.scene, { last: [frame], suggestion });
    redraw(this.said, verdict(frame, this.decision(this.at)));
  }

  drawProgress() {
    const { analysis, scene, at } = this;
    const frames = this.replay.frames.slice(1);
    const decisions = new Map(analysis?.decisions.map((each) => [each.number, each]));
    const progress = h("progress", { value: analysis?.decisions.at(-1)?.number ?? 0, max: frames.length });
    const end = frames.at(-1)?.scene;
    redraw(
      this.chart,
      h("p", { class: "aside" }, `${rulesTitle(scene.rules)}. ${end?.to_move === null ? end.status : "Unfinished"}.`),
      chanceGraph([...decisions.values()], scene, at, frames.length, (move) => this.go(move)),
      analysis?.done ? tallies(analysis, scene) : h("label", { class: "judging" }, "Judging the moves", progress),
    );
    const mistake = analysis?.decisions.find((each) => each.mark && each.number > at);
    redraw(
      this.controls,
      button("‹", () => this.go(at - 1), { "aria-label": "Back a move" }),
      button("›", () => this.go(at + 1), { "aria-label": "On a move" }),
      button("Next mistake", () => this.go(mistake?.number ?? at), { "aria-disabled": !mistake }),
    );
    const { scrollTop } = this.list;
    const lines = frames.map((frame) => this.line(frame, decisions.get(frame.number)));
    redraw(this.list, lines);
    this.list.scrollTop = scrollTop;
  }

  /** @param {Frame} frame @param {Decision | undefined} decision */
  line(frame, decision) {
    const isCurrent = frame.number === this.at;
    const state = { "aria-current": isCurrent, "data-focus": isCurrent && "line", tabindex: isCurrent ? 0 : -1 };
    const { names, viewer } = frame.scene;
    const after = decision ? decision.chance - decision.loss : 0;
    const figure = { class: "figure", title: `The winning chance of ${names[viewer]} after this move` };
    const chance = decision && h("span", figure, worth(frame.player === viewer ? after : 1 - after, decision.exact));
    const properties = { type: "button", class: "line", ...state, onclick: () => this.go(frame.number) };
    const line = h("button", properties, moveLine(frame, frame.scene), markBadge(decision?.mark), chance);
    return h("li", { class: endOf(frame.scene, frame.player) }, line);
  }

  drawOptions() {
    const { file, game, isRevealed } = this;
    const { is_guarded, is_over, games } = this.replay;
    const { viewer, rules } = this.scene;
    const playOn = () => askToPlayOn({ moment: { file, game, move: this.at } }, this.scene, !is_guarded);
    const record = { href: address(["files", file, game, "record"]), download: `${file}-${game}.jsonl` };
    const reveal = checkbox("Both hands", { checked: isRevealed, onchange: () => this.lookFrom(viewer, !isRevealed) });
    const turn = button("Turn the board", () => this.lookFrom(1 - viewer, isRevealed));
    redraw(
      this.options,
      is_guarded
        ? h("p", { class: "aside" }, "The other hand and its moves’ verdicts stay hidden until this game is over.")
        : h("div", { class: "row" }, reveal, turn),
      judgeField(rules.tactics, this.judge, (judge) => this.analyse(judge)),
      h(
        "div",
        { class: "row" },
        button("Play from here", playOn, { class: "primary" }),
        is_over && h("a", { class: "button", ...record }, "Save"),
        games > 1 && h("a", { class: "button", href: link("review", file) }, "Games"),
      ),
    );
  }
}
