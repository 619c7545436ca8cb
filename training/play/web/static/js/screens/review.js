// Going through a game: a summary, and then the judge's verdict on each move.

import { get, post, Refusal } from "../api.js";
import { Board } from "../board/board.js";
import { endOf } from "../board/field.js";
import { button, download, find, h } from "../dom.js";
import { announce } from "../notices.js";
import { checkbox, judgedBy, judgeField, offeredJudge, USUAL_JUDGE } from "../panels/fields.js";
import { chanceGraph } from "../panels/graph.js";
import { moveLine, notes } from "../panels/move-list.js";
import { askToPlayOn } from "../panels/play-on.js";
import { retryButton } from "../panels/retry.js";
import { summary } from "../panels/summary.js";
import { betterMove, judgement, lossFigure, markBadge } from "../panels/verdicts.js";
import { link, onKeys } from "../visit.js";
import { rulesTitle, told } from "../words.js";

/** @param {Show} show @param {string} file @param {string} game @param {string} [move] @param {string} [judge] */
export async function review(show, file, game, move, judge) {
  const screen = new ReviewScreen(show, file, Number(game), await get(["files", file, game], history.state ?? {}));
  const judging = screen.analyse(offeredJudge(screen.scene.rules.tactics, judge));
  screen.go(Number(move) || 0);
  await judging;
}

class ReviewScreen {
  at = 0;
  /** What the chosen judge has found so far. @type {{judge: string, analysis?: Analysis, problem?: string}} */
  judging = { judge: USUAL_JUDGE };

  /** @param {Show} show @param {string} file @param {number} game @param {Replay} replay */
  constructor(show, file, game, replay) {
    this.file = file;
    this.game = game;
    this.replay = replay;
    this.looking = { seat: replay.frames[0].scene.viewer, reveal: Boolean(history.state?.reveal) };
    this.board = new Board(show, "Review");
    const steps = { ArrowLeft: () => this.go(this.at - 1), ArrowRight: () => this.go(this.at + 1) };
    onKeys({ ...steps, Home: () => this.go(0), End: () => this.go(Infinity) }, { mayRepeat: true });
  }

  get scene() {
    return this.replay.frames[this.at].scene;
  }

  get decisions() {
    return this.judging.analysis?.decisions ?? [];
  }

  /** @param {string} judge */
  async analyse(judge) {
    /** @type {ReviewScreen["judging"]} */
    const judging = { judge };
    this.judging = judging;
    this.keepAddress();
    this.draw();
    while (this.judging === judging && !judging.analysis?.done && !judging.problem) {
      const wasJudged = this.decisions.some((each) => each.number === this.at);
      try {
        judging.analysis = await post(["files", this.file, this.game, "analysis"], {}, { judge });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        judging.problem = error.message;
      }
      this.draw();
      if (this.at && !wasJudged) scrollToVerdict();
    }
  }

  keepAddress() {
    const judge = this.judging.judge === USUAL_JUDGE ? [] : [this.judging.judge];
    history.replaceState(history.state, "", link("review", this.file, this.game, this.at, ...judge));
  }

  /** @param {number} move */
  go(move) {
    this.at = Math.max(0, Math.min(Math.round(move), this.replay.frames.length - 1));
    this.keepAddress();
    const wasInList = document.activeElement?.closest(".rest");
    this.draw();
    scrollTo(0, 0); // on a phone, back to the board
    scrollToVerdict();
    if (wasInList) find(".moves [aria-current]")?.focus({ preventScroll: true });
    const { frames } = this.replay;
    announce(
      ...(this.at ? [told(frames[this.at], this.scene.names)[0], find(".verdict p")?.textContent ?? ""] : ["Summary."]),
    );
  }

  /** @param {Partial<ReviewScreen["looking"]>} change */
  async look(change) {
    const looking = { ...this.looking, ...change };
    this.looking = looking;
    history.replaceState(looking, "");
    this.draw();
    const replay = await get(["files", this.file, this.game], looking);
    if (this.looking === looking) Object.assign(this, { replay }).draw();
  }

  draw() {
    const { at, scene, decisions } = this;
    const { frames } = this.replay;
    const move = decisions.find((each) => each.number === at)?.better;
    const mistake = () => this.decisions.find((each) => each.badge && each.number > this.at);
    this.board.draw(
      scene,
      { last: [frames[at]], suggestion: move ? { move, player: frames[at].player, label: "Better" } : undefined },
      h(
        "div",
        { class: "row stepper" },
        button("Summary", () => this.go(0)),
        button("‹", () => this.go(this.at - 1), { "aria-label": "Back a move", disabled: !at }),
        button("›", () => this.go(this.at + 1), { "aria-label": "On a move", disabled: at === frames.length - 1 }),
        button("Next mistake", () => this.go(mistake()?.number ?? this.at), { disabled: !mistake() }),
      ),
      this.heading(),
      chanceGraph(decisions, frames, at, (move) => this.go(move)),
      h("div", { class: "rest" }, this.overview(), h("ol", { class: "moves", "aria-label": "Moves" }, this.lines())),
      this.options(),
    );
  }

  heading() {
    const { games, players, frames } = this.replay;
    const which = `${this.file}${games > 1 ? `, game ${this.game} of ${games}` : ""}`;
    const text = `${which}: ${this.scene.names.join(" against ")}`;
    const { judge, analysis, problem } = this.judging;
    const progress = {
      max: frames.length,
      value: this.decisions.at(-1)?.number ?? 0,
      "aria-label": "Judging the moves",
    };
    return h(
      "header",
      { class: "heading" },
      h("h2", { title: `${which}: ${players.join(" against ")}` }, text),
      problem ? h("p", { class: "outcome bad" }, `The judging has stopped. ${problem}`) : judgedBy(judge),
      !analysis?.done && !problem && h("progress", progress),
    );
  }

  overview() {
    const { file, game, judging, scene } = this;
    const { frames, players, is_over, is_guarded, games, page } = this.replay;
    const result = is_over ? frames[frames.length - 1].scene.status : "Unfinished";
    const save = async () => {
      download(`${file}-${game}.jsonl`, `${JSON.stringify(await get(["files", file, game, "record"]))}\n`);
    };
    const go = this.go.bind(this);
    return h(
      "section",
      { class: "summary stack", "aria-label": "Summary" },
      h("p", { class: "aside" }, `${rulesTitle(scene.rules)}. ${result}.`),
      judging.analysis?.done
        ? summary(judging.analysis, scene, go, (each) => retryButton(file, game, judging.judge, each))
        : !judging.problem &&
            h("p", { class: "judging" }, "The moves are being judged. You can already step through them."),
      is_guarded && h("p", { class: "aside" }, "The other hand and its verdicts stay hidden until this game is over."),
      `${players}` !== `${scene.names}` && h("p", { class: "aside" }, `In full: ${players.join(" against ")}.`),
      judgeField(scene.rules.tactics, judging.judge, (judge) => this.analyse(judge)),
      h(
        "div",
        { class: "row" },
        is_over && button("Save", save, { class: "small" }),
        games > 1 && h("a", { class: "button small", href: link("review", file, "page", page) }, "Games"),
      ),
      h("p", { class: "aside" }, "Each move, and the points of winning chance that its player gave up:"),
    );
  }

  lines() {
    const decisions = new Map(this.decisions.map((each) => [each.number, each]));
    return this.replay.frames.slice(1).map((frame, index, frames) => {
      const [decision, isCurrent] = [decisions.get(frame.number), frame.number === this.at];
      const parts = [moveLine(frame, frame.scene), markBadge(decision?.badge), decision && lossFigure(decision)];
      const state = { class: "line", "aria-current": isCurrent, tabindex: isCurrent ? 0 : -1 };
      const isFirst = frame.scene.rules.rounds > 1 && frame.round !== frames[index - 1]?.round;
      return h(
        "li",
        { class: endOf(frame.scene, frame.player), key: frame.number },
        isFirst && h("h3", {}, `Round ${frame.round}`),
        button(parts, () => this.go(frame.number), state),
        isCurrent && this.verdict(frame, decision),
      );
    });
  }

  /** @param {Frame} frame @param {Decision | undefined} decision */
  verdict(frame, decision) {
    const { names } = frame.scene;
    const retry = decision?.better && retryButton(this.file, this.game, this.judging.judge, decision);
    const said = decision && [retry, judgement(decision, names), betterMove(decision, frame.scene.rules)];
    return h("div", { class: "verdict" }, said, notes(frame));
  }

  options() {
    const { file, game, looking } = this;
    const { is_guarded } = this.replay;
    const playOn = () => askToPlayOn({ moment: { file, game, move: this.at } }, this.scene, !is_guarded);
    const reveal = { checked: looking.reveal, onchange: () => this.look({ reveal: !this.looking.reveal }) };
    const turn = () => this.look({ seat: 1 - this.looking.seat });
    return h(
      "div",
      { class: "row options" },
      !is_guarded && [checkbox("Both hands", reveal), button("Turn", turn, { "aria-label": "Turn the board" })],
      button("Play from here", playOn, { disabled: this.replay.is_over && this.at === this.replay.frames.length - 1 }),
    );
  }
}

/** Only the list scrolls: on a phone the page would take the board out of sight, and only the list's top is in view. */
function scrollToVerdict() {
  const [list, current] = [find(".rest"), find(".moves > li:has([aria-current])")];
  const [top, height] = [current?.offsetTop ?? 0, current?.offsetHeight ?? 0];
  const room = (list && Math.min(list.clientHeight, innerHeight - list.getBoundingClientRect().top)) ?? 0;
  list?.scrollTo({ top: Math.min(top, Math.max(list.scrollTop, top + height - room)) });
}
