// The things on the board that may be clicked: cards, and the places that they can go.

import { button, h, once } from "../dom.js";
import { offer } from "../offer.js";
import { cardTitle } from "../words.js";
import { cardPicture, chip } from "./cards.js";

/** Each drawing of the board makes one, and asks it for the cards in a fixed order. */
export class Pieces {
  /** @param {Scene} scene @param {BoardOptions} options */
  constructor(scene, options) {
    this.scene = scene;
    this.options = options;
    /** @type {Set<string>} */
    this.keys = new Set();
  }

  /** @param {string[]} cards @param {Place} place */
  cards(cards, place) {
    return cards.map((card, index) => this.#card(card, place, index));
  }

  /** A button over the whole place, if a click there does something. @param {Place} place */
  target(place) {
    const action = this.options.onPlace?.(place);
    const name = Object.values(place).join("-");
    const properties = { type: "button", class: "target", "data-place": name };
    return action && h("button", { ...properties, "aria-label": action.label, onclick: once(action.run, true) });
  }

  /** The suggested card, where it would land. @param {number} player @param {number} stone */
  ghost(player, stone) {
    const { move, label, player: mover } = this.options.suggestion ?? {};
    if (!move?.card || mover !== player || move.stone !== stone) return null;
    const { sides, size } = this.scene.stones[stone];
    // It must not cover the card that was played there in its place.
    if (this.options.last?.some((entry) => entry.player === player && entry.move?.stone === stone)) {
      return h("div", { class: "ghost aside" }, h("span", { class: "tag" }, `${label}: `, chip(move.card)));
    }
    return h(
      "div",
      { class: "card ghost", style: { "--index": Math.min(sides[player].length, size - 1) } },
      cardPicture(move.card, player !== this.scene.viewer),
      h("span", { class: "tag" }, label),
    );
  }

  /** @param {string} card @param {Place} place @param {number} index */
  #card(card, place, index) {
    const action = this.options.onCard?.(card, place, index);
    const key = this.#keyFor(card, place);
    const isSmall = place.zone === "modes" || place.zone === "discard";
    const isSuggested = this.options.suggestion?.move.card === card;
    const details = offer.cards[card]?.details;
    const properties = {
      class: [
        isSmall ? "small-card" : "card",
        this.#wasJustPlayed(card, place) && "last",
        isSuggested && "suggested",
        action?.isDimmed && "dimmed",
      ],
      style: { "--index": index },
      title: details && `${cardTitle(card)}. ${details}`,
      "aria-label": cardTitle(card),
      key,
      "data-key": key,
      "data-card": card,
    };
    const picture = isSmall
      ? chip(card)
      : cardPicture(card, place.zone === "side" && place.player !== this.scene.viewer);
    if (!action) return h("div", { ...properties, role: "img" }, picture);
    const state = { disabled: action.isIdle, "aria-pressed": String(Boolean(action.isSelected)) };
    return button(picture, once(action.run), { ...properties, ...state });
  }

  /** What follows a card from one drawing to the next. Jokers and backs have no name of their own. @param {string} card @param {Place} place */
  #keyFor(card, place) {
    let key = offer.cards[card]?.copies === 1 ? card : `${card}-${place.player}`;
    while (this.keys.has(key)) key += "+";
    this.keys.add(key);
    return key;
  }

  /** @param {string} card @param {Place} place */
  #wasJustPlayed(card, { zone, player, stone }) {
    const isHere = (/** @type {Entry} */ entry) =>
      entry.move?.card === card && entry.move.stone === (stone ?? null) && (player ?? entry.player) === entry.player;
    return zone !== "hand" && this.options.last?.some(isHere);
  }
}
