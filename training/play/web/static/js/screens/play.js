// A person's game.

import { get, post, Refusal } from "../api.js";
import { answering } from "../board/answering.js";
import { Board, listenToBoardKeys } from "../board/board.js";
import { button, find, focusOn, h, once } from "../dom.js";
import { announce } from "../notices.js";
import { offer } from "../offer.js";
import { AdviceBox } from "../panels/advice.js";
import { moveList } from "../panels/move-list.js";
import { Retry } from "../panels/retry.js";
import { statusLines } from "../panels/status.js";
import { link, onKeys } from "../visit.js";
import { LiveGame } from "./live-game.js";

/** @param {Show} show @param {string} key @param {string[]} retried the move that is being tried again, if any */
export async function play(show, key, ...retried) {
  await new PlayScreen(show, key, await get(["games", key]), retried).change();
}

class PlayScreen {
  /** A card of the hand may be picked up while the opponent moves. @type {string | null} */
  selected = null;
  /** @type {AdviceBox | "asked" | null} */
  hint = null;
  /** The version at which the person last went on from the end of a round. */
  dealt = "";

  /** @param {Show} show @param {string} key @param {GameView} view @param {string[]} retried */
  constructor(show, key, view, retried) {
    const draw = () => this.draw();
    this.key = key;
    this.board = new Board(show, "Play");
    this.retry = retried.length ? new Retry(key, retried, view.scene.rules, draw) : null;
    this.game = new LiveGame(["games", key], view, draw);
    this.game.followOtherTabs(() => this.change());
    listenToBoardKeys();
    const [undo, redo] = [() => this.travel("undo"), () => this.travel("redo")];
    onKeys({ Escape: () => this.select(null), h: () => this.askHint(), u: undo, r: redo });
  }

  /** The last table of a round stays on show until the person asks for the next. */
  get roundEnd() {
    const { round_end, version } = this.game.view;
    return version === this.dealt ? null : round_end;
  }

  get question() {
    return this.game.isBusy || this.roundEnd ? null : this.game.view.question;
  }

  /** Make a change, if one is given, and then let the opponent answer if it is their turn. @param {() => unknown} [first] */
  async change(first) {
    const { game } = this;
    this.selected = this.hint = null;
    await game.inTurn(async () => {
      await first?.();
      while (!this.roundEnd && !game.view.question && game.view.scene.to_move !== null) await game.change("reply");
      this.hint = null;
      const { status } = (this.roundEnd ?? game.view).scene;
      const { choices = [], reasons = {}, prompt = status } = (!this.roundEnd && game.view.question) || {};
      const isHeld = (/** @type {Move} */ move) => move.card === this.selected && move.origin === "hand";
      if (!choices.some(isHeld) && !(String(this.selected) in reasons)) this.selected = null;
      announce(prompt);
    });
  }

  /** @param {Move} move */
  play(move) {
    return this.change(async () => {
      await this.game.change("move", { move: move.text });
      this.dealt = ""; // after an undo, the same round may end again
    });
  }

  /** @param {"undo" | "redo"} verb @param {object} [body] */
  travel(verb, body) {
    if (!this.game.isBusy && !this.game.view[`can_${verb}`]) return;
    return this.change(() => this.game.view[`can_${verb}`] && this.game.change(verb, body));
  }

  /** @param {string | null} card */
  select(card) {
    const before = this.selected;
    this.selected = card;
    this.draw();
    focusOn(card ? ".board .target" : `.board button[data-card="${before}"]`);
    if (card) announce(this.aboutCard(card) ?? "");
  }

  async askHint() {
    await this.game.idle();
    const { version } = this.game.view;
    if (!this.question || this.hint) return;
    this.hint = "asked";
    this.draw();
    /** @type {Advice | null} */
    let advice = null;
    try {
      advice = await post(["games", this.key, "hint"], { version });
    } catch (error) {
      if (error instanceof Refusal && error.isOutdated) await this.game.catchUp(() => this.change());
      throw error;
    } finally {
      if (this.game.view.version === version && this.hint === "asked") {
        this.hint = advice && new AdviceBox(advice, () => this.draw());
        this.draw();
        find(".rest")?.scrollTo(0, 0);
        announce(this.hint?.inWords() ?? "");
      }
    }
  }

  draw() {
    const { game, roundEnd, retry } = this;
    const { log, view, isBusy } = game;
    const { scene, last } = roundEnd ? { scene: roundEnd.scene, last: [roundEnd] } : game;
    retry?.follow(log, scene);
    const advice = this.hint instanceof AdviceBox ? this.hint : null;
    const [select, play] = [this.select.bind(this), this.play.bind(this)];
    const controls = scene.to_move !== null && answering(this.question, scene.viewer, this.selected, select, play);
    this.board.draw(
      scene,
      { last, ready: () => game.idle(), ...controls, ...retry?.onBoard(log), ...advice?.onBoard() },
      h(
        "div",
        { class: "row even" },
        button("Hint", () => this.askHint(), { disabled: scene.to_move === null, "aria-busy": this.hint === "asked" }),
        button("Undo", () => this.travel("undo"), { disabled: !view.can_undo }),
        button("Redo", () => this.travel("redo"), { disabled: !view.can_redo }),
      ),
      h("section", { class: ["prompt", isBusy && "busy", retry && "brief"] }, statusLines(scene), this.prompt()),
      h(
        "div",
        { class: "rest stack" },
        retry?.view(scene, view.can_undo, () => this.travel("undo", { everything: true })),
        advice?.draw(scene.names),
        moveList(log, scene),
      ),
    );
    if (document.activeElement === document.body && !isBusy)
      focusOn(".board button:not(.dimmed, [aria-disabled]), .prompt .primary");
  }

  prompt() {
    const { question, roundEnd } = this;
    const { scene, isBusy, view } = this.game;
    if (roundEnd) {
      const deal = () => Object.assign(this, { dealt: view.version }).change();
      return h("div", { class: "row" }, button("Deal the next round", once(deal), { class: "primary" }));
    }
    if (question) {
      const others = question.choices.filter(
        ({ card, stone }) => stone === null && [null, this.selected].includes(card),
      );
      const buttons = others.map((move) =>
        button(
          move.words,
          once(() => this.play(move), true),
          { class: "primary" },
        ),
      );
      const about = this.selected && this.aboutCard(this.selected);
      return [h("p", {}, about ?? question.prompt), h("div", { class: "row" }, buttons)];
    }
    if (isBusy) return scene.to_move === 1 - scene.viewer && h("progress", { "aria-label": "Thinking" });
    if (scene.to_move !== null) return button("Ask again", () => this.change(), { class: "primary" });
    const review = h("a", { class: "button primary", href: link("review", this.key, 1) }, "Review this game");
    return h("div", { class: "row" }, review, h("a", { class: "button", href: link("play") }, "New game"));
  }

  /** For a card in the hand that cannot be played, or is about to be. @param {string} card */
  aboutCard(card) {
    const { choices = [], reasons = {} } = this.question ?? {};
    const { title, brief, details } = offer.cards[card];
    const isPlayable = choices.some((move) => move.card === card && move.origin === "hand" && move.target !== "deck");
    if (card in reasons) return [reasons[card], brief && `${title}: ${brief}.`].filter(Boolean).join(" ");
    return isPlayable && details ? `${title}. ${details}` : null;
  }
}
