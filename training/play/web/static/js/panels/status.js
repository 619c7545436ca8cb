import { endOf } from "../board/field.js";
import { h } from "../dom.js";
import { named, rulesTitle } from "../words.js";

/** The rules, the score of a series, and whose turn it is or who has won. @param {Scene} scene */
export function statusLines(scene) {
  const { rules, round, names, points, viewer, to_move, status } = scene;
  const score = [viewer, 1 - viewer].map((player) =>
    named(names[player], `${names[player]} ${points[player]}${player === viewer ? ", " : ""}`),
  );
  const line = to_move === null ? status : named(names[to_move], status);
  return [
    h("p", { class: "rules aside" }, rulesTitle(rules)),
    rules.rounds > 1 && h("p", { class: "score" }, `Round ${round} of ${rules.rounds}: `, h("b", {}, score)),
    h("h2", { class: ["status", to_move === null ? "over" : endOf(scene, to_move)] }, line),
  ];
}
