// What a network is thinking: its value, its policy, and its guess at the other hand.

import { chip, clanShape } from "../board/cards.js";
import { endOf } from "../board/field.js";
import { h } from "../dom.js";
import { offer } from "../offer.js";
import { named, percent, whose } from "../words.js";
import { moveLabel } from "./move-list.js";

const NINE = [...Array(9).keys()];

/** @param {Insight} insight @param {Scene} scene @param {number} mover */
export function insightPanel({ chance, policy, guess }, scene, mover) {
  return h(
    "section",
    { class: ["insight", endOf(scene, mover)] },
    h(
      "div",
      { class: "gauge", style: { "--share": percent(chance) } },
      named(scene.names[mover], `${whose(scene.names[mover])} chance to win`),
      h("b", {}, percent(chance)),
    ),
    policyMap(policy),
    guessMap(guess, scene.hands[1 - mover]),
  );
}

/** Cards by stones. Moves that go to no stone follow. @param {Insight["policy"]} policy */
function policyMap(policy) {
  const cards = new Set(policy.flatMap(({ card, stone }) => (card && stone !== null ? [card] : [])));
  const rows = [...cards].map((card) => {
    const cells = NINE.map((stone) => cell(policy.find((move) => move.card === card && move.stone === stone)?.share));
    return h("tr", {}, h("th", { scope: "row" }, chip(card)), cells);
  });
  const others = policy
    .filter((move) => move.stone === null)
    .map((move) => h("li", { style: heat(move.share) }, moveLabel(move), h("b", {}, percent(move.share))));
  return h(
    "div",
    { class: "policy" },
    heatMap(`Its policy, in %${rows.length ? ", by card and stone" : ""}`, rows),
    others.length > 0 && h("ul", { class: "others" }, others),
  );
}

/** Clans by values. @param {Insight["guess"]} guess @param {string[]} hand */
function guessMap(guess, hand) {
  const clanCards = Object.keys(offer.cards).filter((card) => offer.cards[card].kind === "clan");
  const rows = [...new Set(clanCards.map((card) => card[0]))].map((clan) => {
    const cells = NINE.map((value) => `${clan}${value + 1}`).map((card) => cell(guess[card], hand.includes(card)));
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, h("span", { class: `chip clan-${clan}` }, clan, clanShape(clan))),
      cells,
    );
  });
  return h("div", { class: "guess" }, heatMap("Its guess at the other hand. Framed: really there.", rows));
}

/** @param {string} caption @param {View[]} rows */
function heatMap(caption, rows) {
  const heads = NINE.map((index) => h("th", { scope: "col" }, index + 1));
  return h("table", { class: "heat" }, h("caption", {}, caption), rows.length > 0 && h("tr", {}, h("td"), heads), rows);
}

/** @param {number | undefined} share @param {boolean} isHeld */
function cell(share, isHeld = false) {
  const figure = share === undefined ? "" : Math.round(100 * share) || "·";
  const properties = { class: [share !== undefined && "warm", isHeld && "held"], style: heat(share ?? 0) };
  return h("td", properties, figure, isHeld && h("span", { class: "unseen" }, ", held"));
}

/** The square root lets small shares be told apart. @param {number} share */
function heat(share) {
  return { "--heat": percent(Math.sqrt(share)), color: share > 0.42 ? "var(--night)" : "inherit" };
}
