// Pictures of the cards and stones. Each clan has a letter and a shape as well as a colour.

import { h } from "../dom.js";
import { offer } from "../offer.js";
import { cardTitle } from "../words.js";

/** Around the origin. @type {Record<string, string>} */
const CLAN_SHAPES = {
  R: "M-7 0a7 7 0 1 0 14 0A7 7 0 1 0-7 0",
  G: "M0-7.5 8 6.5H-8z",
  B: "M-6-6H6V6H-6z",
  Y: "M0-8.5l2.4 5.4 5.8.6-4.4 3.9 1.3 5.7L0 4.2l-5.1 2.9 1.3-5.7-4.4-3.9 5.8-.6z",
  P: "M0-8.5 6.5 0 0 8.5-6.5 0z",
  N: "M0-3.2l4-4L7.2-4l-4 4 4 4L4 7.2l-4-4-4 4L-7.2 4l4-4-4-4L-4-7.2z",
};
/** @type {Record<string, string>} */
const TROOP_VALUES = { JOKER: "1-9", SPY: "7", SHIELD: "1-3" };
/** Line drawings, around the origin. @type {Record<string, string>} */
const EMBLEMS = {
  BLIND: "M-17 0Q0-18 17 0 0 18-17 0M-4 0a4 4 0 1 0 8 0 4 4 0 1 0-8 0M-13 14 13-14",
  MUD: "M-17 10q4-5 8.5 0T0 10t8.5 0T17 10M4 3v-19L-8-3H9",
  RECRUITER: "M-15-8H0v22h-15zM-9-8v-6H6v8M11 0v14M4 7h14",
  STRATEGIST: "M-15-7h29M7-14l7 7-7 7M15 8h-29M-7 1l-7 7 7 7",
  BANSHEE: "M-12 15V-4a12 12 0 0 1 24 0v19l-6-5-6 5-6-5zM-5-6v2M5-6v2M0 1v3",
  TRAITOR: "M0 18l-5-9V-5H5V9zM-11-5h22M0-5v-10M-3-16h6",
};
const STONE_OUTLINES = [
  "M4 32 16 11 44 4 70 12 78 34 62 52 24 53z",
  "M2 28 20 8 52 5 75 19 76 41 50 54 14 48z",
  "M5 38 11 15 36 4 66 9 78 29 68 49 34 55z",
];

/** A description that is the very same as before is not even compared. @type {Map<string, View>} */
const pictures = new Map();

/** @param {string} card @param {boolean} isBandBelow */
export function cardPicture(card, isBandBelow = false) {
  const key = `${card} ${isBandBelow}`;
  const picture = pictures.get(key) ?? drawCard(card, isBandBelow);
  pictures.set(key, picture);
  return picture;
}

/**
 * The band that names it stays in view when other cards cover it.
 * @param {string} card @param {boolean} isBandBelow
 */
function drawCard(card, isBandBelow) {
  const facts = offer.cards[card];
  const box = { x: 3, y: 3, width: 74, height: 102, rx: 5 };
  const [band, middle] = isBandBelow ? [92, 42] : [16, 66];
  return h(
    "svg",
    { viewBox: "0 0 80 108", class: ["face", suitOf(card)], "aria-hidden": "true" },
    h("rect", { width: 80, height: 108, rx: 8, class: "rim" }),
    h("rect", { ...box, class: "cloth" }),
    h("rect", { ...box, ...(facts && { y: middle - 38, height: 76 }), fill: "url(#tartan)" }),
    facts && h("g", { transform: `translate(0 ${band})`, class: "band" }, bandOf(card)),
    h("g", { transform: `translate(40 ${facts ? middle : 54})` }, emblemOf(card)),
  );
}

/** A card as a small label. @param {string} card */
export function chip(card) {
  return h("span", { class: ["chip", suitOf(card)], role: "img", "aria-label": cardTitle(card) }, card);
}

/** @param {string} clan its letter */
export function clanShape(clan) {
  const shape = h("path", { d: CLAN_SHAPES[clan] });
  return h("svg", { viewBox: "-9 -9 18 18", class: "shape", "aria-hidden": "true" }, shape);
}

/** @param {number} stone */
export function stonePicture(stone) {
  const d = STONE_OUTLINES[stone % STONE_OUTLINES.length];
  return h(
    "svg",
    { viewBox: "0 0 80 58", class: "rock", "aria-hidden": "true" },
    h("path", { d, class: "shade" }),
    h("path", { d, class: "body", transform: "translate(1.5 .5) scale(.92 .86)" }),
    h("path", { d, class: "light", transform: "translate(12 6) scale(.66 .64)" }),
    h("text", { x: 39, y: 26 }, stone + 1),
  );
}

/** The class that gives a card its colours. @param {string} card */
export function suitOf(card) {
  if (!offer.cards[card]) return `back-${card}`;
  return offer.cards[card].kind === "clan" ? `clan-${card[0]}` : "tactic";
}

/** @param {string} card */
function bandOf(card) {
  if (offer.cards[card].kind !== "clan") {
    const squeezed = card.length > 6 && { textLength: 66, lengthAdjust: "spacingAndGlyphs" };
    return [h("text", { x: 40, class: "name", ...squeezed }, card)];
  }
  return [h("text", { x: 24 }, card), h("path", { d: CLAN_SHAPES[card[0]], transform: "translate(63)" })];
}

/** @param {string} card */
function emblemOf(card) {
  if (!offer.cards[card]) {
    return [h("path", { d: "M0-33 32 0 0 33-32 0z", class: "seal" }), h("text", { class: "deck-name" }, card)];
  }
  const disc = h("circle", { r: 24, class: "disc" });
  if (card in EMBLEMS) return [disc, h("path", { d: EMBLEMS[card], class: "emblem" })];
  if (!(card in TROOP_VALUES)) return [disc, h("text", { class: "value" }, card[1])];
  const ring = Object.keys(CLAN_SHAPES).map((clan, index) =>
    h("circle", { r: 26, pathLength: 6, "stroke-dashoffset": index, class: ["ring", `clan-${clan}`] }),
  );
  const values = TROOP_VALUES[card];
  return [...ring, disc, h("text", { class: ["value", values.length > 1 && "range"] }, values)];
}
