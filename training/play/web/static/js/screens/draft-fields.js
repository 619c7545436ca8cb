// The controls beside a table that is being laid out.

import { chip } from "../board/cards.js";
import { h } from "../dom.js";
import { offer } from "../offer.js";
import { checkbox, labelled, select } from "../panels/fields.js";
import { UNKNOWN } from "./draft.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {(change: (position: Position) => unknown) => unknown} Edit */

const MOST = 12; // of anything that is counted here

/** Every card of the game. @param {Draft} draft @param {string | null} picked @param {(card: string) => unknown} pick */
export function palette(draft, picked, pick) {
  const cards = Object.keys(offer.cards).filter(
    (card) => draft.position.rules.tactics || offer.cards[card].kind === "clan",
  );
  const buttons = cards.map((card) => {
    const state = { disabled: !draft.spare(card), "aria-pressed": String(card === picked), "data-focus": card };
    const looks = { class: offer.cards[card].kind !== "clan" && "wide", title: offer.cards[card].details };
    return h(
      "button",
      { type: "button", "data-card": card, ...state, ...looks, onclick: () => pick(card) },
      chip(card),
    );
  });
  return h("div", { class: "palette", role: "group", "aria-label": "Cards to lay out" }, buttons);
}

/** @param {Draft} draft @param {Scene} scene @param {Edit} edit */
export function draftFields(draft, scene, edit) {
  const { rules, to_move, stones } = draft.position;
  const [near, far] = [draft.seat, 1 - draft.seat];
  const toggleTactics = (/** @type {Position} */ position) => {
    const { base, tactics } = offer.hand_sizes;
    rules.tactics = !rules.tactics;
    position.tactics_played = undefined;
    draft.removeTacticCards();
    if (draft.unknown("?") === (rules.tactics ? base : tactics)) draft.setUnknown("?", rules.tactics ? tactics : base);
  };
  const unknown = (/** @type {string} */ mark) =>
    counter(`Their unseen ${UNKNOWN[mark]} cards`, draft.unknown(mark), (count) =>
      edit(() => draft.setUnknown(mark, count)),
    );
  const played = (/** @type {number} */ player) =>
    counter(`Tactics ${player === near ? "you" : "they"} have played`, scene.tactics_played[player], (count) =>
      edit((position) => Object.assign(position, { tactics_played: scene.tactics_played.with(player, count) })),
    );
  const either = (
    /** @type {string} */ label,
    /** @type {number | null} */ chosen,
    /** @type {(player: number) => unknown} */ choose,
  ) => {
    /** @type {[number, string][]} */
    const players = [near, far].map((player) => [player, scene.names[player]]);
    const field = select(label, players, chosen, { onchange: () => edit(() => choose(Number(field.value))) });
    return labelled(label, field);
  };
  const ties = stones.map((stone, index) => {
    const isContested = stone.owner === null && stone.sides.every((side) => side.length === scene.stones[index].size);
    const choose = (/** @type {number} */ player) => Object.assign(stone, { first_complete: player });
    return isContested && either(`Stone ${index + 1}: complete first`, stone.first_complete, choose);
  });
  return [
    h(
      "div",
      { class: "row" },
      checkbox("Tactic cards", { checked: rules.tactics, onchange: () => edit(toggleTactics) }),
      checkbox("Expert claims", {
        checked: rules.expert,
        onchange: () => edit(() => Object.assign(rules, { expert: !rules.expert })),
      }),
    ),
    either("To move", to_move, (player) => Object.assign(draft.position, { to_move: player })),
    unknown("?"),
    ...(rules.tactics ? [unknown("?T"), played(near), played(far)] : []),
    ...ties,
  ];
}

/** @param {string} label @param {number} value @param {(count: number) => unknown} set */
function counter(label, value, set) {
  /** @type {[number, string][]} */
  const counts = [...Array(Math.max(MOST, value) + 1).keys()].map((count) => [count, String(count)]);
  const field = select(label, counts, value, { onchange: () => set(Number(field.value)) });
  return labelled(label, field);
}
