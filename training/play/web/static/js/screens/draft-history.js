// The table that is being laid out, with those before it and those undone. The browser keeps them for all its tabs.

import { Draft } from "./draft.js";

const KEPT = "set-up";
const MOST_STEPS = 200;

/** @typedef {{position: Position, seat: number, follows?: boolean}} Step `follows` if all that changed with it can be seen */

export class DraftHistory {
  /** @type {Step} */
  #now = Draft.blank();
  /** @type {Step[]} */
  past = [];
  /** @type {Step[]} */
  future = [];

  constructor() {
    this.load();
  }

  get draft() {
    return draftOf(this.#now);
  }

  /** Take over what another tab has done. */
  load() {
    const { past = [], future = [], ...now } = JSON.parse(localStorage.getItem(KEPT) ?? "{}");
    if (now.position) [this.#now, this.past, this.future] = [now, past, future];
  }

  /** An edit that brings an earlier table back restores all of it, such as who holds a tie. @param {Draft} draft */
  edit(draft) {
    const steps = [...this.past, this.#now];
    const start = steps.findLastIndex((step) => !step.follows);
    const earlier = steps.slice(Math.max(start, 0)).findLast((step) => draftOf(step).looks === draft.looks);
    const follows = earlier !== this.#now;
    if (!earlier) draft.keepTies(steps.map(({ position }) => position));
    this.push(earlier && follows ? draftOf(earlier) : draft, follows);
  }

  /** @param {Draft} draft */
  push(draft, follows = false) {
    this.load();
    if (JSON.stringify(draft) === JSON.stringify(this.draft)) return;
    [this.past, this.future] = [[...this.past, this.#now].slice(-MOST_STEPS), []];
    this.#take({ ...draft, follows });
  }

  /** @param {"undo" | "redo"} way */
  travel(way) {
    this.load();
    const [from, to] = way === "undo" ? [this.past, this.future] : [this.future, this.past];
    const step = from.pop();
    if (!step) return;
    to.push(this.#now);
    this.#take(step);
  }

  /** @param {Step} step */
  #take(step) {
    this.#now = step;
    localStorage.setItem(KEPT, JSON.stringify({ ...step, past: this.past, future: this.future }));
  }
}

/** @param {Step} step */
function draftOf({ position, seat }) {
  return new Draft(position, seat);
}
