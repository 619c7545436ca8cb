// The table that is being laid out, with those before it and those undone. The browser keeps them all.

import { Draft } from "./draft.js";

const KEPT = "set-up";
const MOST_STEPS = 200;

export class DraftHistory {
  constructor() {
    const { position, seat, past = [], future = [] } = JSON.parse(localStorage.getItem(KEPT) ?? "{}");
    this.draft = position ? new Draft(position, seat) : Draft.blank();
    /** @type {Draft[]} */
    this.past = past;
    /** @type {Draft[]} */
    this.future = future;
  }

  /** @param {Draft} draft */
  push(draft) {
    if (JSON.stringify(draft) !== JSON.stringify(this.draft)) {
      [this.past, this.future] = [[...this.past, this.draft].slice(-MOST_STEPS), []];
    }
    this.#take(draft);
  }

  undo() {
    this.#move(this.past, this.future);
  }

  redo() {
    this.#move(this.future, this.past);
  }

  /** @param {Draft[]} from @param {Draft[]} to */
  #move(from, to) {
    const draft = from.pop();
    if (!draft) return;
    to.push(this.draft);
    this.#take(new Draft(draft.position, draft.seat));
  }

  /** @param {Draft} draft */
  #take(draft) {
    this.draft = draft;
    localStorage.setItem(KEPT, JSON.stringify({ ...draft, past: this.past, future: this.future }));
  }
}
