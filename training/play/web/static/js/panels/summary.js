// A review in brief: what each player lost, and where.

import { endOf } from "../board/field.js";
import { button, h } from "../dom.js";
import { named } from "../words.js";
import { moveLabel } from "./move-list.js";
import { lossFigure, markBadge } from "./verdicts.js";

const WORST = 3;

/**
 * @param {Analysis} analysis @param {Scene} scene @param {(move: number) => unknown} go
 * @param {(decision: Decision) => View} retryButton
 */
export function summary({ tallies, decisions }, scene, go, retryButton) {
  return [scene.viewer, 1 - scene.viewer].map((player) => {
    const { mean_loss, marks } = tallies[player];
    if (mean_loss === null) return null;
    const counts = /** @type {Mark[]} */ (Object.keys(marks)).map((mark) => [markBadge(mark), marks[mark]]);
    const worst = decisions.filter((each) => each.player === player && each.better).sort((a, b) => b.loss - a.loss);
    const lines = worst.slice(0, WORST).map((each) => {
      const parts = [h("span", { class: "number" }, each.number), moveLabel(each.move), markBadge(each.badge)];
      const line = button([parts, lossFigure(each)], () => go(each.number), { class: "line" });
      return h("li", { key: each.number }, line, retryButton(each));
    });
    return h(
      "section",
      { class: ["tally", endOf(scene, player)], key: player },
      h("header", {}, h("b", { class: "who" }, named(scene.names[player])), counts),
      h("p", { class: "aside" }, `Gave up ${(100 * mean_loss).toFixed(1)} points of winning chance a move.`),
      h("ol", { "aria-label": `Worst moves: ${scene.names[player]}` }, lines),
    );
  });
}
