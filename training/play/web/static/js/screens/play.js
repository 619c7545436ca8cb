// A person's game.

import { get, post, Refusal } from "../api.js";
import { answering, choicesWith } from "../board/answering.js";
import { Board, listenToBoardKeys } from "../board/board.js";
import { button, focusOn, h, once } from "../dom.js";
import { announce } from "../notices.js";
import { offer } from "../offer.js";
import { AdviceBox } from "../panels/advice.js";
import { moveList } from "../panels/move-list.js";
import { Retry } from "../panels/retry.js";
import { statusLines } from "../panels/status.js";
import { link, onKeys, whileHere } from "../visit.js";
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
  /** While the end of a round is on show. @type {((value?: unknown) => void) | null} */
  deal = null;

  /** @param {Show} show @param {string} key @param {GameView} view @param {string[]} retried */
  constructor(show, key, view, retried) {
    const draw = () => this.draw();
    this.key = key;
    this.board = new Board(show, "Play");
    this.retry = retried.length ? new Retry(key, retried, draw) : null;
    this.game = new LiveGame(["games", key], view, draw, (frame) => this.dwell(frame));
    this.game.followOtherTabs(() => this.change());
    listenToBoardKeys();
    const [undo, redo] = [() => this.travel("undo"), () => this.travel("redo")];
    onKeys({ Escape: () => this.select(null), h: () => this.askHint(), u: undo, r: redo });
  }

  get question() {
    return this.game.isBusy ? null : this.game.view.question;
  }

  /** Make a change, if one is given, and then let the opponent answer if it is their turn. @param {() => unknown} [first] */
  async change(first) {
    const { game } = this;
    this.selected = this.hint = null;
    await game.inTurn(async () => {
      await first?.();
      while (!game.view.question && game.view.scene.to_move !== null) await game.change("reply");
      this.hint = null;
      const { choices = [], reasons = {}, prompt = game.view.scene.status } = game.view.question ?? {};
      const isHeld = (/** @type {Move} */ move) => move.card === this.selected && move.origin === "hand";
      if (!choices.some(isHeld) && !(String(this.selected) in reasons)) this.selected = null;
      announce(prompt);
    });
  }

  /** @param {Move} move */
  play(move) {
    return this.change(() => this.game.change("move", { move: move.text }));
  }

  /** @param {"undo" | "redo"} verb @param {object} [body] */
  travel(verb, body) {
    if (!this.game.isBusy && !this.game.view[`can_${verb}`]) return;
    this.deal?.();
    return this.change(() => this.game.view[`can_${verb}`] && this.game.change(verb, body));
  }

  /** @param {Frame} frame */
  async dwell(frame) {
    if (!frame.ends_round || this.game.isAwaited) return;
    const dealt = new Promise((resolve) => Object.assign(this, { deal: resolve }).draw());
    focusOn(".prompt .primary");
    await whileHere(dealt);
    this.deal = null;
    this.draw();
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
    if (this.hint) return;
    this.deal?.();
    await this.game.inTurn(async () => {});
    const { question, version } = this.game.view;
    if (!question || this.hint) return;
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
        announce(this.hint?.inWords() ?? "");
      }
    }
  }

  draw() {
    const { scene, log, last, view, isBusy } = this.game;
    this.retry?.follow(log);
    const advice = this.hint instanceof AdviceBox ? this.hint : null;
    const [select, play] = [this.select.bind(this), this.play.bind(this)];
    const controls = scene.to_move !== null && answering(this.question, scene.viewer, this.selected, select, play);
    this.board.draw(
      scene,
      { last, ...controls, ...advice?.onBoard() },
      h(
        "div",
        { class: "row even" },
        button("Hint", () => this.askHint(), { disabled: scene.to_move === null, "aria-busy": this.hint === "asked" }),
        button("Undo", () => this.travel("undo"), { disabled: !view.can_undo && !isBusy }),
        button("Redo", () => this.travel("redo"), { disabled: !view.can_redo && !isBusy }),
      ),
      h("section", { class: ["prompt", isBusy && "busy", this.retry && "brief"] }, statusLines(scene), this.prompt()),
      h(
        "div",
        { class: "rest stack" },
        this.retry?.view(scene, () => this.travel("undo", { everything: true })),
        advice?.draw(scene.names),
        moveList(log, scene),
      ),
    );
    if (document.activeElement === document.body && !isBusy)
      focusOn(".board button:not(.dimmed, [aria-disabled]), .prompt .primary");
  }

  prompt() {
    const { question, deal } = this;
    const { scene, isBusy, last } = this.game;
    if (deal) {
      const result = h("p", { class: "outcome" }, last[0].outcomes.at(-1));
      return [button("Deal the next round", deal, { class: "primary" }), result];
    }
    if (question) {
      const others = choicesWith(question, this.selected).filter((move) => move.stone === null);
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
    const { title, details } = offer.cards[card];
    const isPlayable = choices.some((move) => move.card === card && move.origin === "hand" && move.target !== "deck");
    if (card in reasons) return `${reasons[card]} ${details ?? ""}`;
    return isPlayable && details ? `${title}. ${details}` : null;
  }
}
