// What a review says of one move, and of each player.

import { endOf } from "../board/field.js";
import { h } from "../dom.js";
import { MARK_SIGNS, worth } from "../words.js";
import { moveLabel, moveLine, notes } from "./move-list.js";

const LEAST_LOSS = 0.01; // for a better move to be worth showing

/** @param {Decision | undefined} decision */
export function betterMove(decision) {
  return decision && decision.loss >= LEAST_LOSS ? decision.best : null;
}

/** @param {Frame} frame @param {Decision | undefined} decision */
export function verdict(frame, decision) {
  if (!frame.number) return [h("p", {}, "The start. Step through with the arrows, or click the graph.")];
  const line = h("div", { class: ["line", endOf(frame.scene, frame.player)] }, moveLine(frame, frame.scene));
  if (!decision) return [line, ...notes(frame)];
  const { chance, loss, mark, exact, horizon } = decision;
  const better = betterMove(decision);
  const after = worth(chance - loss, exact);
  line.append(markBadge(mark) || "");
  return [
    line,
    h(
      "p",
      {},
      mark && h("b", { class: "called" }, `${mark}. `),
      exact ? `With best play this ${after} the ${horizon}. ` : `This leaves a ${after} chance to win the ${horizon}. `,
      better && ["Better was ", moveLabel(better), ` (${worth(chance, exact)}).`],
    ),
    ...notes(frame),
  ];
}

/** @param {Mark | null | undefined} mark */
export function markBadge(mark) {
  return mark && h("span", { class: ["badge", mark], role: "img", "aria-label": mark, title: mark }, MARK_SIGNS[mark]);
}

/** @param {Analysis} analysis @param {Scene} scene */
export function tallies(analysis, scene) {
  const marks = /** @type {Mark[]} */ (Object.keys(MARK_SIGNS));
  const heads = ["Points lost a move", ...marks.map(markBadge)].map((head) => h("th", { scope: "col" }, head));
  const rows = [scene.viewer, 1 - scene.viewer].map((player) => {
    const { mean_loss, marks: counts } = analysis.tallies[player];
    if (mean_loss === null) return null;
    const cells = [(100 * mean_loss).toFixed(1), ...marks.map((mark) => counts[mark])].map((cell) => h("td", {}, cell));
    return h(
      "tr",
      { class: endOf(scene, player) },
      h("th", { scope: "row", class: "who" }, scene.names[player]),
      cells,
    );
  });
  return h("table", { class: "tallies" }, h("tr", {}, h("td"), heads), rows);
}
