// A game on the server, as one page follows it.

import { get, post, Refusal } from "../api.js";
import { announce, showProblem } from "../notices.js";
import { visitSignal } from "../visit.js";
import { told } from "../words.js";

/** @template {Progress} View */
export class LiveGame {
  isBusy = false;

  /** @param {string[]} path @param {View} view @param {(frame: Frame) => Promise<unknown>} showFrame */
  constructor(path, view, showFrame) {
    this.path = path;
    this.view = view;
    this.showFrame = showFrame;
  }

  /** Make a change and show its moves. If another tab came first, catch up instead. @param {string} verb @param {object} [body] */
  async change(verb, body) {
    this.isBusy = true;
    try {
      /** @type {View} */
      const next = await post([...this.path, verb], { version: this.view.version, ...body });
      for (const frame of next.frames ?? []) {
        announce(...told(frame, frame.scene.names));
        await this.showFrame(frame);
      }
      this.view = next;
      if (next.unsaved) showProblem(next.unsaved);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.view = await get(this.path);
      if (!error.isOutdated) throw error;
      if (verb !== "reply") showProblem(`${error.message} This is how it stands.`);
    } finally {
      this.isBusy = false;
    }
  }

  /** See whether another tab has moved. @param {() => unknown} onNews */
  async catchUp(onNews) {
    const { version } = this.view;
    /** @type {View} */
    const view = await get(this.path);
    if (this.isBusy || this.view.version !== version || view.version === version) return;
    this.view = view;
    onNews();
  }

  /** Do so on each return to this tab. @param {() => unknown} onNews */
  followOtherTabs(onNews) {
    addEventListener("focus", () => this.catchUp(onNews), { signal: visitSignal() });
  }
}
