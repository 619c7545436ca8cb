// The moves of a game, with each claim explained.

import { chip } from "../board/cards.js";
import { endOf } from "../board/field.js";
import { h } from "../dom.js";
import { offer } from "../offer.js";
import { named } from "../words.js";

/** The latest first. @param {Entry[]} log @param {Scene} scene */
export function moveList(log, scene) {
  const lines = log.map((entry) =>
    h(
      "li",
      { class: endOf(scene, entry.player), key: entry.number },
      h("div", { class: "line" }, moveLine(entry, scene)),
      notes(entry),
    ),
  );
  return h("ol", { class: "moves", reversed: true, tabindex: 0, "aria-label": "Moves" }, lines.reverse());
}

/** @param {Entry} entry @param {Scene} scene */
export function moveLine(entry, scene) {
  return [
    h("span", { class: "number" }, entry.number),
    h("b", { class: "who" }, named(scene.names[entry.player])),
    entry.move ? moveLabel(entry.move) : h("span", {}, entry.text),
  ];
}

/** Such as R7 → 3. @param {Move} move */
export function moveLabel({ text, card, origin, target, stone, words }) {
  if (!card) return h("span", { class: "move" }, text);
  const where =
    stone === null ? { deck: "deck", discard: origin === "table" && "discards" }[String(target)] : stone + 1;
  return h("span", { class: "move", role: "img", "aria-label": words }, chip(card), where && ` → ${where}`);
}

/** What a tactic card that was played does, and what came of the move. @param {Entry} entry */
export function notes({ move, outcomes }) {
  const brief = move?.card && move.origin === "hand" && move.target !== "deck" && offer.cards[move.card].brief;
  return [brief && h("p", { class: "aside" }, brief), ...outcomes.map((text) => h("p", { class: "outcome" }, text))];
}

/** Those of the latest turn. @param {Entry[]} log */
export function lastTurn(log) {
  const player = log.at(-1)?.player;
  return log.slice(log.findLastIndex((entry) => entry.player !== player || entry.ends_round) + 1);
}
