// A game on the server, as one page follows it.

import { get, post, Refusal } from "../api.js";
import { settled } from "../board/motion.js";
import { announce, showProblem } from "../notices.js";
import { lastTurn } from "../panels/move-list.js";
import { visitSignal } from "../visit.js";
import { told } from "../words.js";

/** @template {Progress} State */
export class LiveGame {
  /** The moves that have been shown since `view`, while a change is being played out. @type {Frame[]} */
  #frames = [];
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  #waiting = 0;

  /** @param {string[]} path @param {State} view @param {() => unknown} draw @param {(frame: Frame) => Promise<unknown>} [dwell] */
  constructor(path, view, draw, dwell) {
    this.path = path;
    this.view = view;
    this.draw = draw;
    this.dwell = dwell;
  }

  get isBusy() {
    return this.#waiting > 0;
  }

  get scene() {
    return this.#frames.at(-1)?.scene ?? this.view.scene;
  }

  get log() {
    return [...this.view.log, ...this.#frames];
  }

  /** The moves that stand out. */
  get last() {
    return this.#frames.length ? this.#frames.slice(-1) : lastTurn(this.view.log);
  }

  /** Do this once all before it is done, so that a click counts however busy the page is. @param {() => Promise<unknown>} task */
  async inTurn(task) {
    const signal = visitSignal();
    this.#waiting++;
    const done = this.#queue.then(() => signal.aborted || task());
    this.#queue = done.catch(() => {});
    this.draw();
    await done.finally(() => {
      this.#waiting--;
      if (!signal.aborted) this.draw();
    });
  }

  async idle() {
    if (this.isBusy) await this.inTurn(async () => {});
  }

  /** Make a change and show its moves. If another tab came first, catch up instead. @param {string} verb @param {object} [body] */
  async change(verb, body) {
    try {
      /** @type {State} */
      const next = await post([...this.path, verb], { version: this.view.version, ...body });
      for (const frame of next.frames ?? []) {
        await settled();
        announce(...told(frame, frame.scene.names));
        this.#frames.push(frame);
        this.draw();
        await this.dwell?.(frame);
      }
      this.view = next;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.view = await get(this.path);
      if (!error.isOutdated) throw error;
      if (verb !== "reply") showProblem(`${error.message} This is how it stands.`);
    } finally {
      this.#frames = [];
    }
  }

  /** See whether another tab has moved, or a restart has lost what could be redone. @param {() => unknown} onNews */
  async catchUp(onNews) {
    const { version } = this.view;
    /** @type {State} */
    const view = await get(this.path);
    if (this.isBusy || this.view.version !== version) return;
    this.view = view;
    await (view.version === version ? this.draw() : onNews());
  }

  /** Do so on each return to this tab, and each restart of the server. @param {() => unknown} onNews */
  followOtherTabs(onNews) {
    for (const event of ["focus", "restart"]) {
      addEventListener(event, () => this.catchUp(onNews), { signal: visitSignal() });
    }
  }
}
