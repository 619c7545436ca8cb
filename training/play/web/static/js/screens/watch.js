// Two agents play, and a network shows what it makes of the decision at hand.

import { get } from "../api.js";
import { Board } from "../board/board.js";
import { button, h } from "../dom.js";
import { select } from "../panels/fields.js";
import { insightPanel } from "../panels/insight.js";
import { moveList } from "../panels/move-list.js";
import { statusLines } from "../panels/status.js";
import { link, onKeys, sleep, whileHere } from "../visit.js";
import { LiveGame } from "./live-game.js";

/** Milliseconds between moves. @type {[number, string][]} */
const PACES = [
  [3000, "Slow"],
  [1200, "Steady"],
  [50, "Fast"],
];
const ROUND_END_MS = 2500;

/** @param {Show} show @param {string} key */
export async function watch(show, key) {
  const [path, board] = [["matches", key], new Board(show, "Watch")];
  const game = new LiveGame(path, /** @type {MatchView} */ (await get(path)), draw, dwell);
  const isOver = () => game.view.scene.to_move === null;
  let pace = PACES[1][0];
  /** The run of moves in progress, if there is one. @type {object | null} */
  let run = null;

  /** @param {Frame} frame */
  async function dwell(frame) {
    if (frame.ends_round) await whileHere(sleep(ROUND_END_MS));
  }

  function step() {
    run = null;
    return game.inTurn(async () => isOver() || game.change("step"));
  }

  async function playOrPause() {
    const mine = run ? null : {};
    run = mine;
    try {
      while (mine && run === mine && !isOver()) {
        await game.inTurn(async () => run !== mine || isOver() || game.change("step"));
        await whileHere(sleep(pace));
      }
    } finally {
      if (run === mine) run = null;
      draw();
    }
  }

  function draw() {
    const { scene, log, last, view } = game;
    const mover = view.scene.to_move;
    const choose = (/** @type {string} */ value) => {
      pace = Number(value);
      draw();
    };
    const thoughts = () => {
      if (mover === null) return h("a", { class: "button primary", href: link("review", key, 1) }, "Review this game");
      if (view.insight) return insightPanel(view.insight, view.scene, mover);
      return h("p", { class: "aside" }, `${scene.names[mover]} has no network to look into.`);
    };
    board.draw(
      scene,
      { last },
      h(
        "div",
        { class: "row even" },
        button(run ? "Pause" : "Play", playOrPause, { class: "primary", key: "toggle", disabled: isOver() }),
        button("Step", step, { disabled: isOver() }),
        select(PACES, pace, { "aria-label": "Pace", choose }),
      ),
      h("section", { class: "prompt brief", "aria-busy": game.isBusy }, statusLines(scene)),
      h("div", { class: "rest stack" }, thoughts(), moveList(log, scene)),
    );
  }

  game.followOtherTabs(draw);
  onKeys({ ArrowRight: step, p: playOrPause });
  draw();
  if (!game.view.log.length) await playOrPause();
}
