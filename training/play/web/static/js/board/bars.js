// The strips above and below the field: a player, their hand, and the decks or the discards.

import { h } from "../dom.js";
import { counted, named } from "../words.js";
import { cardPicture } from "./cards.js";
import { endOf } from "./field.js";

const LONG_NAME = 16;

/** @typedef {import("./pieces.js").Pieces} Pieces */

/** @param {Pieces} pieces @param {number} player */
export function bar(pieces, player) {
  const { scene } = pieces;
  /** @type {Place} */
  const place = { zone: "hand", player };
  const isAmiss = pieces.options.slips?.some((slip) => slip.player === player);
  const hand = { class: ["hand", isAmiss && "amiss"], role: "group", "aria-label": `Hand: ${scene.names[player]}` };
  return h(
    "div",
    { class: ["bar", endOf(scene, player), scene.to_move === player && "to-move"] },
    nameplate(scene, player),
    h("div", hand, pieces.cards(scene.hands[player], place), pieces.target(place)),
    h("div", { class: "piles" }, player === scene.viewer ? decks(pieces) : discards(pieces)),
  );
}

/** @param {Scene} scene @param {number} player */
function nameplate({ names, stones, rules, points, tactics_played }, player) {
  const facts = [
    counted(stones.filter((stone) => stone.owner === player).length, "stone"),
    rules.rounds > 1 && counted(points[player], "point"),
    rules.tactics && `${counted(tactics_played[player], "tactic")} played`,
  ];
  const lines = facts.map((fact) => fact && h("span", {}, fact));
  return h(
    "div",
    { class: "nameplate" },
    h("b", { class: names[player].length > LONG_NAME && "long" }, named(names[player])),
    h("div", {}, lines),
  );
}

/** @param {Pieces} pieces */
function decks(pieces) {
  const { scene, options } = pieces;
  const sizes = { clan: scene.clan_deck, ...(scene.rules.tactics && { tactic: scene.tactic_deck }) };
  return Object.entries(sizes).map(([deck, size]) =>
    h(
      "div",
      { class: ["deck", !size && "empty", options.suggestion?.move.deck === deck && "suggested"], "data-deck": deck },
      cardPicture(deck),
      h("span", { role: "img", "aria-label": `${size} left in the ${deck} deck` }, size),
      pieces.target({ zone: "deck", deck }),
    ),
  );
}

/** @param {Pieces} pieces */
function discards(pieces) {
  const { discard, rules } = pieces.scene;
  if (!rules.tactics && !discard.length) return null;
  return h(
    "div",
    { class: "discards", role: "group", "aria-label": "Discards" },
    h("div", {}, discard.length ? pieces.cards(discard, { zone: "discard" }) : "Discards"),
    pieces.target({ zone: "discard" }),
  );
}
