// A person's game.

import { get, post, Refusal } from "../api.js";
import { answering, choicesWith } from "../board/answering.js";
import { Board } from "../board/board.js";
import { button, focusOn, h, once, redraw } from "../dom.js";
import { announce } from "../notices.js";
import { offer } from "../offer.js";
import { AdviceBox } from "../panels/advice.js";
import { lastTurn, moveList } from "../panels/move-list.js";
import { statusLines } from "../panels/status.js";
import { link, onKeys, whileHere } from "../visit.js";
import { LiveGame } from "./live-game.js";

/** @param {HTMLElement} root @param {string} key */
export async function play(root, key) {
  await new PlayScreen(root, key, await get(["games", key])).goOn();
}

class PlayScreen {
  prompt = h("section", { class: "prompt" });
  tools = h("div", { class: "stack" });
  list = h("div", { class: "rest" });
  /** @type {string | null} */
  selected = null;
  /** @type {AdviceBox | "asked" | null} */
  hint = null;
  hasFailed = false;

  /** @param {HTMLElement} root @param {string} key @param {GameView} view */
  constructor(root, key, view) {
    this.key = key;
    this.board = new Board(root, "Play", this.prompt, this.tools, this.list);
    this.game = new LiveGame(["games", key], view, (frame) => this.showFrame(frame));
    this.game.followOtherTabs(() => this.goOn());
    this.board.listenToKeys();
    onKeys({ Escape: () => this.select(null), h: () => this.askHint(), u: () => this.undo() });
  }

  /** Show the game as it stands, and let the opponent answer if it is their turn. */
  async goOn() {
    this.selected = this.hint = null;
    this.hasFailed = false;
    this.draw();
    const { question, scene } = this.game.view;
    if (question) announce(question.prompt);
    else if (scene.to_move === null) announce(scene.status);
    else await this.change("reply");
  }

  /** @param {string} verb @param {object} [body] */
  async change(verb, body) {
    if (this.game.isBusy) return;
    this.prompt.classList.add("busy");
    try {
      await this.game.change(verb, body);
    } catch (error) {
      this.hasFailed = true;
      if (this.board.element.isConnected) this.draw();
      throw error;
    } finally {
      this.prompt.classList.remove("busy");
    }
    await this.goOn();
  }

  /** @param {Frame} frame */
  async showFrame(frame) {
    this.board.draw(frame.scene, { last: [frame] });
    this.game.view.log.push(frame);
    redraw(this.prompt, statusLines(frame.scene));
    redraw(this.list, moveList(this.game.view.log, frame.scene));
    await this.board.settled();
    if (!frame.ends_round) return;
    const outcomes = frame.outcomes.map((text) => h("p", { class: "outcome" }, text));
    const dealt = new Promise((resolve) => {
      const next = button("Deal the next round", () => resolve(null), { class: "primary" });
      redraw(this.prompt, statusLines(frame.scene), outcomes, next);
      next.focus();
    });
    await whileHere(dealt);
  }

  /** @param {string | null} card */
  select(card) {
    if (this.game.isBusy) return;
    const before = this.selected;
    this.selected = card;
    this.draw();
    focusOn(this.board.element, card ? ".target" : `button[data-card="${before}"]`);
    if (card) announce(this.aboutCard(card) ?? "");
  }

  async askHint() {
    const { question, version } = this.game.view;
    if (!question || this.hint || this.game.isBusy) return;
    this.hint = "asked";
    this.draw();
    /** @type {Advice | null} */
    let advice = null;
    try {
      advice = await post(["games", this.key, "hint"], { version });
    } catch (error) {
      if (error instanceof Refusal && error.isOutdated) await this.game.catchUp(() => this.goOn());
      throw error;
    } finally {
      if (this.game.view.version === version && !this.game.isBusy && this.board.element.isConnected) {
        this.hint = advice && new AdviceBox(advice, () => this.draw());
        this.draw();
        announce(this.hint?.inWords() ?? "");
      }
    }
  }

  async undo() {
    if (this.game.view.can_undo) await this.change("undo");
  }

  /** @param {Move} move */
  play(move) {
    return this.change("move", { move: move.text });
  }

  draw() {
    const { scene, question, log, can_undo } = this.game.view;
    const advice = this.hint instanceof AdviceBox ? this.hint : null;
    const select = this.select.bind(this);
    const controls = question && answering(question, scene.viewer, this.selected, select, this.play.bind(this));
    this.board.draw(scene, { last: lastTurn(log), ...controls, ...advice?.onBoard() });
    redraw(this.prompt, statusLines(scene), question ? this.asking(question) : this.waiting());
    const hint = { disabled: !question, "aria-busy": this.hint === "asked" };
    const undo = { disabled: !can_undo, onclick: once(() => this.undo()) };
    const buttons = [button("Hint", () => this.askHint(), hint), button("Undo", () => {}, undo)];
    redraw(this.tools, h("div", { class: "row" }, buttons), advice?.draw());
    redraw(this.list, moveList(log, scene));
    if (document.activeElement === document.body) focusOn(document, ".board button:not(.dimmed), .prompt .primary");
  }

  /** @param {Question} question */
  asking(question) {
    const others = choicesWith(question, this.selected).filter((move) => move.stone === null);
    const buttons = others.map((move) =>
      button(move.words, () => {}, { class: "primary", onclick: once(() => this.play(move)) }),
    );
    const about = this.selected && this.aboutCard(this.selected);
    return [h("p", {}, about ?? question.prompt), h("div", { class: "row" }, buttons)];
  }

  /** For a card in the hand that cannot be played, or is about to be. @param {string} card */
  aboutCard(card) {
    const { choices = [], reasons = {} } = this.game.view.question ?? {};
    const { title, details } = offer.cards[card];
    const isPlayable = choices.some((move) => move.card === card && move.origin === "hand" && move.target !== "deck");
    if (card in reasons) return `${reasons[card]} ${details ?? ""}`;
    return isPlayable && details ? `${title}. ${details}` : null;
  }

  waiting() {
    if (this.hasFailed) return [button("Try again", () => this.goOn(), { class: "primary" })];
    if (this.game.view.scene.to_move !== null) return [h("progress", { "aria-label": "Thinking" })];
    const review = h("a", { class: "button primary", href: link("review", this.key, 1) }, "Review this game");
    return [h("div", { class: "row" }, review, h("a", { class: "button", href: link("play") }, "New game"))];
  }
}
