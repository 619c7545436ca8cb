// Laying out a table from a real game, to ask for advice or to play on.

import { post, upload } from "../api.js";
import { Board } from "../board/board.js";
import { button, focusOn, h, redraw } from "../dom.js";
import { announce } from "../notices.js";
import { offer } from "../offer.js";
import { AdviceBox } from "../panels/advice.js";
import { fileButton, judgeField } from "../panels/fields.js";
import { askToPlayOn } from "../panels/play-on.js";
import { onKeys } from "../visit.js";
import { cardTitle } from "../words.js";
import { Draft } from "./draft.js";
import { draftFields, palette } from "./draft-fields.js";

/** @param {HTMLElement} root */
export async function setUp(root) {
  await new SetUpScreen(root).check();
}

class SetUpScreen {
  draft = Draft.kept();
  top = h("section", { class: "stack" });
  middle = h("div", { class: "rest stack" });
  bottom = h("div", { class: "stack" });
  judge = "hard";
  /** The card that is up, and where it lies unless it is from the palette. @type {{card: string, pile?: string[], index?: number} | null} */
  picked = null;
  /** The server's last word on the draft. @type {{scene?: Scene, file?: string, problem?: string, warnings?: string[], can_advise?: boolean}} */
  checked = {};
  /** @type {AdviceBox | "asked" | null} */
  advice = null;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.board = new Board(root, "Set up", this.top, this.middle, this.bottom);
    this.board.listenToKeys();
    onKeys({ Escape: () => this.pick(null), Delete: () => this.putDown(null) });
  }

  /** The server's answer, or null if the draft has changed meanwhile. @param {string} verb @param {object} [more] */
  async ask(verb, more) {
    const { position } = this.draft;
    const answer = await post(["positions", verb], { position, ...more });
    return this.draft.position === position ? answer : null;
  }

  async check() {
    this.picked = this.advice = null;
    this.checked = { ...this.checked, file: undefined };
    this.draft.keep();
    this.draw();
    this.checked = (await this.ask("check", { seat: this.draft.seat })) ?? this.checked;
    this.draw();
    if (this.checked.problem) announce(this.checked.problem);
  }

  /** @param {(position: Position) => unknown} change */
  edit(change) {
    this.draft.edit(change);
    return this.check();
  }

  /** @param {Draft} draft */
  replace(draft) {
    this.draft = draft;
    return this.check();
  }

  /** @param {SetUpScreen["picked"]} picked */
  pick(picked) {
    this.picked = picked;
    this.draw();
    if (picked) focusOn(this.board.element, ".near .hand .target");
  }

  /** @param {Place | null} place null takes the card off the table */
  async putDown(place) {
    if (!this.picked) return;
    const { card, pile, index = 0 } = this.picked;
    const checking = this.edit(() => {
      pile?.splice(index, 1);
      if (place) this.draft.pile(place).push(card);
    });
    focusOn(this.top, ".palette :enabled");
    await checking;
  }

  async askAdvice() {
    if (this.advice) return;
    this.advice = "asked";
    this.draw();
    try {
      const advice = await this.ask("advice", { judge: this.judge });
      if (advice) this.advice = new AdviceBox(advice, () => this.draw());
      if (this.advice instanceof AdviceBox) announce(this.advice.inWords());
    } finally {
      if (this.advice === "asked") this.advice = null;
      this.draw();
    }
  }

  /** @param {Scene} scene @returns {BoardOptions} */
  controls(scene) {
    const { draft, picked } = this;
    const { stones } = draft.position;
    return {
      onCard: (_, place, index) => {
        const pile = draft.pile(place);
        const isSelected = picked?.pile === pile && picked.index === index;
        if (picked && !isSelected) return;
        return { isSelected, run: () => this.pick(isSelected ? null : { card: pile[index], pile, index }) };
      },
      onPlace: (place) => {
        if (!picked || !draft.takes(picked.card, place)) return;
        const whose = place.player === undefined ? "" : `${scene.names[place.player]}: `;
        const label = whose + (place.stone === undefined ? place.zone : `stone ${place.stone + 1}`);
        return { label, run: () => this.putDown(place) };
      },
      onStone: (stone) => {
        const owners = [null, draft.seat, 1 - draft.seat];
        const owner = owners[(owners.indexOf(stones[stone].owner) + 1) % owners.length];
        const label = `Give stone ${stone + 1} to ${owner === null ? "nobody" : scene.names[owner]}`;
        return { label, run: () => this.edit(() => Object.assign(stones[stone], { owner })) };
      },
    };
  }

  draw() {
    const { draft, picked } = this;
    const scene = draft.scene(this.checked.scene);
    const advice = this.advice instanceof AdviceBox ? this.advice : null;
    this.board.draw(scene, { ...this.controls(scene), ...advice?.onBoard() });
    const guide = picked?.pile
      ? [
          `Choose a new place for ${offer.cards[picked.card] ? cardTitle(picked.card) : "it"}, or `,
          button("take it off", () => this.putDown(null), { class: "link" }),
        ]
      : "Pick a card, then its place. Click a stone to give it to a player.";
    const fromPalette = picked?.pile ? null : (picked?.card ?? null);
    const pick = (/** @type {string} */ card) => this.pick(card === fromPalette ? null : { card });
    redraw(this.top, h("p", { class: "guide" }, guide), palette(draft, fromPalette, pick));
    const setJudge = (/** @type {string} */ judge) => Object.assign(this, { judge }).check();
    const fields = draftFields(draft, scene, (change) => this.edit(change));
    redraw(this.middle, advice?.draw(), fields, judgeField(scene.rules.tactics, this.judge, setJudge));
    redraw(this.bottom, this.actions(scene));
  }

  /** @param {Scene} scene */
  actions(scene) {
    const { file, problem, warnings = [], can_advise } = this.checked;
    const disabled = Boolean(problem);
    const load = async (/** @type {File} */ chosen) => {
      const { position, seat } = await upload(["positions", "load"], chosen, offer.max_upload);
      await this.replace(new Draft(position, seat));
    };
    const save = async () => {
      const text = file ?? (await this.ask("check"))?.file;
      if (text)
        h("a", { href: `data:application/json,${encodeURIComponent(text)}`, download: "position.json" }).click();
    };
    const advise = button("Advice", () => this.askAdvice(), {
      class: "primary",
      disabled: !can_advise,
      "aria-busy": this.advice === "asked",
    });
    const playOn = button("Play from here", () => askToPlayOn({ position: this.draft.position }, scene, false), {
      disabled: disabled || !scene.hands[scene.viewer].length,
    });
    const clear = button("Clear", () => this.replace(Draft.blank()));
    return [
      warnings.length > 0 && h("p", { class: "outcome" }, warnings.join(" ")),
      problem && h("p", { class: "outcome bad" }, problem),
      h("div", { class: "row" }, advise, playOn),
      h("div", { class: "row" }, button("Save", save, { disabled }), fileButton("Load…", load), clear),
    ];
  }
}
