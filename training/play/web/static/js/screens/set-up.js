// Laying out a table from a real game, to ask for advice or to play on.

import { post, upload } from "../api.js";
import { Board, listenToBoardKeys } from "../board/board.js";
import { button, download, find, focusOn, h } from "../dom.js";
import { announce } from "../notices.js";
import { offer } from "../offer.js";
import { AdviceBox } from "../panels/advice.js";
import { fileButton, judgeField, offeredJudge, USUAL_JUDGE } from "../panels/fields.js";
import { askToPlayOn } from "../panels/play-on.js";
import { onKeys, visitSignal } from "../visit.js";
import { cardTitle, whose } from "../words.js";
import { Draft } from "./draft.js";
import { draftFields, palette } from "./draft-fields.js";
import { DraftHistory } from "./draft-history.js";

/** @param {Show} show */
export async function setUp(show) {
  await new SetUpScreen(show).check();
}

class SetUpScreen {
  history = new DraftHistory();
  chosenJudge = USUAL_JUDGE;
  /** The card that is up, and where it lies unless it is from the palette. @type {{card: string, place?: Place, index?: number} | null} */
  picked = null;
  /** The server's last word on a draft. @type {Checked} */
  checked = {};
  /** Its word on this one, while that is on its way. @type {Promise<Checked> | null} */
  checking = null;
  /** Advice that has been asked for this draft and judge. @type {{box?: AdviceBox} | null} */
  advice = null;

  /** @param {Show} show */
  constructor(show) {
    this.board = new Board(show, "Set up");
    listenToBoardKeys();
    const [undo, redo] = [() => this.travel("undo"), () => this.travel("redo")];
    onKeys({ Escape: () => this.pick(null), Delete: () => this.putDown(null), u: undo, r: redo });
    const follow = () => {
      this.history.load();
      return this.check();
    };
    addEventListener("storage", follow, { signal: visitSignal() });
  }

  get draft() {
    return this.history.draft;
  }

  get judge() {
    return offeredJudge(Boolean(this.draft.position.rules.tactics), this.chosenJudge);
  }

  async check() {
    const checking = post(["positions", "check"], this.draft);
    [this.picked, this.advice, this.checking] = [null, null, checking];
    this.draw();
    const checked = await checking;
    if (this.checking !== checking) return;
    [this.checked, this.checking] = [checked, null];
    this.draw();
    if (checked.problem) announce(checked.problem);
  }

  /** @param {Draft} draft */
  replace(draft) {
    this.history.push(draft);
    return this.check();
  }

  /** @param {(position: Position, draft: Draft) => unknown} change */
  edit(change) {
    this.history.edit(this.draft.edited(change));
    return this.check();
  }

  /** @param {"undo" | "redo"} way */
  travel(way) {
    this.history.travel(way);
    return this.check();
  }

  /** @param {SetUpScreen["picked"]} picked */
  pick(picked) {
    this.picked = picked;
    this.draw();
    if (picked) focusOn(".near .hand .target");
  }

  /** @param {Place | null} to null takes the card off the table */
  async putDown(to) {
    if (!this.picked) return;
    const { card, place, index = 0 } = this.picked;
    const checking = this.edit((_, draft) => {
      if (place) draft.pile(place).splice(index, 1);
      if (to) draft.pile(to).push(card);
    });
    focusOn(".palette button:not([aria-disabled])");
    await checking;
  }

  async askAdvice() {
    if (this.advice) return;
    /** @type {SetUpScreen["advice"]} */
    const advice = {};
    this.advice = advice;
    this.draw();
    try {
      const found = await post(["positions", "advice"], { ...this.draft, judge: this.judge });
      advice.box = new AdviceBox(found, () => this.draw());
      if (this.advice === advice) announce(advice.box.inWords());
    } finally {
      if (this.advice === advice && !advice.box) this.advice = null;
      this.draw();
      if (this.advice === advice) find(".advice")?.scrollIntoView({ block: "nearest" });
    }
  }

  /** @param {Scene} scene @returns {BoardOptions} */
  controls(scene) {
    const { draft, picked } = this;
    return {
      onCard: (_, place, index) => {
        const isSelected = JSON.stringify(picked?.place) === JSON.stringify(place) && picked?.index === index;
        if (picked && !isSelected) return;
        return {
          isSelected,
          run: () => this.pick(isSelected ? null : { card: draft.pile(place)[index], place, index }),
        };
      },
      onPlace: (place) => {
        if (!picked || !draft.takes(picked.card, place)) return;
        const owner = place.player === undefined ? "" : `${scene.names[place.player]}: `;
        const label = owner + (place.stone === undefined ? place.zone : `stone ${place.stone + 1}`);
        return { label, run: () => this.putDown(place) };
      },
      onStone: (stone) => {
        const owners = [null, draft.seat, 1 - draft.seat];
        const owner = owners[(owners.indexOf(draft.position.stones[stone].owner) + 1) % owners.length];
        const label = `Give stone ${stone + 1} to ${owner === null ? "nobody" : scene.names[owner]}`;
        return { label, run: () => this.edit(({ stones }) => Object.assign(stones[stone], { owner })) };
      },
    };
  }

  draw() {
    const { draft, picked } = this;
    const { problem, slips = [], ties = [], has_hand = true } = this.checked;
    const [scene, advice] = [draft.scene(this.checked.scene), this.advice?.box];
    const guide = picked?.place
      ? [
          `Choose a new place for ${offer.cards[picked.card] ? cardTitle(picked.card) : "it"}, or `,
          button("take it off", () => this.putDown(null), { class: "link" }),
        ]
      : "Pick a card, then its place. Click a stone to give it to a player.";
    const fromPalette = picked?.place ? null : (picked?.card ?? null);
    const setJudge = (/** @type {string} */ chosenJudge) => Object.assign(this, { chosenJudge, advice: null }).draw();
    const remarks = [
      ...slips.map(({ words, stops }) => h("p", { class: ["outcome", stops && "bad"] }, words)),
      ...ties.map((stone) => {
        const first = whose(scene.names[draft.position.stones[stone].first_complete ?? 0]);
        return h(
          "p",
          { class: "outcome" },
          `Stone ${stone + 1} is a tie. ${first} side was complete first, and wins it.`,
        );
      }),
      !has_hand && h("p", { class: "outcome" }, "Advice needs the hand of the player to move."),
      problem && h("p", { class: "outcome bad" }, problem),
    ];
    this.board.draw(
      scene,
      { ...this.controls(scene), ...advice?.onBoard(), slips },
      h("p", { class: "guide" }, guide),
      palette(draft, fromPalette, (card) => this.pick(card === fromPalette ? null : { card })),
      this.actions(scene),
      h(
        "div",
        { class: "rest stack" },
        h("div", { class: "remarks" }, remarks),
        advice?.draw(scene.names),
        draftFields(draft, scene, (change) => this.edit(change)),
        judgeField(scene.rules.tactics, this.judge, setJudge),
      ),
    );
  }

  /** While the draft is being checked they may all be pressed, and the server says if they cannot be done. @param {Scene} scene */
  actions(scene) {
    const { problem, slips = [], has_hand = true } = this.checking ? /** @type {Checked} */ ({}) : this.checked;
    const isStopped = Boolean(problem) || slips.some((slip) => slip.stops);
    const load = async (/** @type {File} */ chosen) => {
      const { position, seat } = await upload(["positions", "load"], chosen, offer.max_upload);
      await this.replace(new Draft(position, seat));
    };
    const save = async () => {
      const { file } = (await this.checking) ?? this.checked;
      if (file) download("position.json", file);
    };
    const playOn = () => askToPlayOn({ position: this.draft.position }, scene, false);
    const isAsked = Boolean(this.advice && !this.advice.box);
    return [
      h(
        "div",
        { class: "row even pinned" },
        button("Advice", () => this.askAdvice(), {
          class: "primary",
          disabled: isStopped || !has_hand,
          "aria-busy": isAsked,
        }),
        button("Play from here", playOn, { disabled: isStopped || !scene.hands[scene.viewer].length }),
      ),
      h(
        "div",
        { class: "row tight" },
        button("Undo", () => this.travel("undo"), { disabled: !this.history.past.length }),
        button("Redo", () => this.travel("redo"), { disabled: !this.history.future.length }),
        button("Clear", () => this.replace(Draft.blank(this.draft.position.rules))),
        button("Save", save, { disabled: problem }),
        fileButton("Load…", load),
      ),
    ];
  }
}
