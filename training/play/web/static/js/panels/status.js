import { endOf } from "../board/field.js";
import { h } from "../dom.js";
import { rulesTitle } from "../words.js";

/** The rules, the score of a series, and whose turn it is or who has won. @param {Scene} scene */
export function statusLines(scene) {
  const { rules, round, names, points, viewer, to_move, status } = scene;
  const score = `${names[viewer]} ${points[viewer]}, ${names[1 - viewer]} ${points[1 - viewer]}`;
  return [
    h("p", { class: "aside" }, rulesTitle(rules)),
    rules.rounds > 1 && h("p", { class: "score" }, `Round ${round} of ${rules.rounds}: `, h("b", {}, score)),
    h("h2", { class: ["status", to_move === null ? "over" : endOf(scene, to_move)] }, status),
  ];
}
