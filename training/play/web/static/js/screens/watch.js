// Two agents play, and a network shows what it makes of the decision at hand.

import { get } from "../api.js";
import { Board } from "../board/board.js";
import { button, h, redraw } from "../dom.js";
import { select } from "../panels/fields.js";
import { insightPanel } from "../panels/insight.js";
import { lastTurn, moveList } from "../panels/move-list.js";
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

/** @param {HTMLElement} root @param {string} key */
export async function watch(root, key) {
  const path = ["matches", key];
  const game = new LiveGame(path, /** @type {MatchView} */ (await get(path)), showFrame);
  const pace = select("pace", PACES, PACES[1][0], { "aria-label": "Pace" });
  const [prompt, buttons, rest] = [
    h("section", { class: "prompt brief" }),
    h("div", { class: "row" }),
    h("div", { class: "rest" }),
  ];
  const board = new Board(root, "Watch", prompt, h("div", { class: "row" }, buttons, pace), rest);
  /** The run of moves in progress, if there is one. @type {object | null} */
  let run = null;

  /** @param {Frame} frame */
  async function showFrame(frame) {
    board.draw(frame.scene, { last: [frame] });
    await board.settled();
    if (frame.ends_round) await whileHere(sleep(ROUND_END_MS));
  }

  async function step() {
    if (game.isBusy || game.view.scene.to_move === null) return;
    prompt.ariaBusy = "true";
    await game.change("step").finally(() => prompt.removeAttribute("aria-busy"));
    draw();
  }

  async function playOrPause() {
    const mine = run ? null : {};
    run = mine;
    drawButtons();
    try {
      while (mine && run === mine && game.view.scene.to_move !== null) {
        await step();
        await whileHere(sleep(Number(pace.value)));
      }
    } finally {
      if (run === mine) run = null;
      drawButtons();
    }
  }

  function drawButtons() {
    const review = h("a", { class: "button primary", href: link("review", key, 1) }, "Review this game");
    const toggle = button(run ? "Pause" : "Play", playOrPause, { class: "primary", "data-focus": "toggle" });
    redraw(
      buttons,
      game.view.scene.to_move === null ? review : [toggle, button("Step", step, { disabled: Boolean(run) })],
    );
  }

  function draw() {
    const { scene, log, insight } = game.view;
    const mover = scene.to_move;
    board.draw(scene, { last: lastTurn(log) });
    redraw(prompt, statusLines(scene));
    drawButtons();
    const plain = mover !== null && h("p", { class: "aside" }, `${scene.names[mover]} has no network to look into.`);
    redraw(rest, insight && mover !== null ? insightPanel(insight, scene, mover) : plain, moveList(log, scene));
  }

  game.followOtherTabs(draw);
  onKeys({ ArrowRight: step, p: playOrPause });
  draw();
  if (!game.view.log.length) await playOrPause();
}
