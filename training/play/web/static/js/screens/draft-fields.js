// The controls beside a table that is being laid out.

import { chip } from "../board/cards.js";
import { button, h } from "../dom.js";
import { offer } from "../offer.js";
import { checkbox, labelled, select } from "../panels/fields.js";
import { UNKNOWN } from "./draft.js";

/** @typedef {import("./draft.js").Draft} Draft */
/** @typedef {(change: (position: Position, draft: Draft) => unknown) => unknown} Edit */

const MOST = 12; // of anything that is counted here

/** Every card of the game. @param {Draft} draft @param {string | null} picked @param {(card: string) => unknown} pick */
export function palette(draft, picked, pick) {
  const cards = Object.keys(offer.cards).filter(
    (card) => draft.position.rules.tactics || offer.cards[card].kind === "clan",
  );
  const buttons = cards.map((card) => {
    const state = { key: card, "data-card": card, disabled: !draft.spare(card), "aria-pressed": `${card === picked}` };
    const looks = { class: offer.cards[card].kind !== "clan" && "wide", title: offer.cards[card].details };
    return button(chip(card), () => pick(card), { ...state, ...looks });
  });
  return h("div", { class: "palette", role: "group", "aria-label": "Cards to lay out" }, buttons);
}

/** @param {Draft} draft @param {Scene} scene @param {Edit} edit */
export function draftFields(draft, scene, edit) {
  const { rules, to_move, stones } = draft.position;
  const players = [draft.seat, 1 - draft.seat];
  const who = (/** @type {number} */ player) => (player === draft.seat ? "you" : "they");
  const set = (/** @type {Partial<Position>} */ values) => edit((position) => Object.assign(position, values));
  const unknown = (/** @type {string} */ mark) =>
    counter(`Their unseen ${UNKNOWN[mark]} cards`, draft.unknown(mark), (count) =>
      edit((_, changed) => changed.setUnknown(mark, count)),
    );
  const played = players.map((player) =>
    counter(`Tactics ${who(player)} have played`, scene.tactics_played[player], (count) =>
      set({ tactics_played: scene.tactics_played.with(player, count) }),
    ),
  );
  const jokers = players.map((player) => {
    const spent = draft.jokersPlayed();
    const onchange = () => set({ joker_played: spent.with(player, !spent[player]) });
    return checkbox(`${player === draft.seat ? "You" : "They"} have played a Joker`, {
      checked: spent[player],
      onchange,
    });
  });
  /** @type {(label: string, chosen: number | null, take: (player: number) => unknown) => View} */
  const either = (label, chosen, take) => {
    /** @type {[number, string][]} */
    const options = players.map((player) => [player, scene.names[player]]);
    return labelled(label, select(options, chosen, { choose: (/** @type {string} */ value) => take(Number(value)) }));
  };
  const ties = stones.map((stone, index) => {
    const isContested = stone.owner === null && stone.sides.every((side) => side.length === scene.stones[index].size);
    const take = (/** @type {number} */ player) =>
      set({ stones: stones.with(index, { ...stone, first_complete: player }) });
    return isContested && either(`Stone ${index + 1}: complete first`, stone.first_complete, take);
  });
  return [
    h(
      "div",
      { class: "row" },
      checkbox("Tactic cards", {
        checked: rules.tactics,
        onchange: () => edit((_, changed) => changed.toggleTactics()),
      }),
      checkbox("Expert claims", {
        checked: rules.expert,
        onchange: () => set({ rules: { ...rules, expert: !rules.expert } }),
      }),
    ),
    either("To move", to_move, (player) => set({ to_move: player })),
    unknown("?"),
    rules.tactics && [unknown("?T"), played, jokers],
    ties,
  ];
}

/** @param {string} label @param {number} value @param {(count: number) => unknown} set */
function counter(label, value, set) {
  /** @type {[number, string][]} */
  const counts = [...Array(Math.max(MOST, value) + 1).keys()].map((count) => [count, String(count)]);
  return labelled(label, select(counts, value, { choose: (/** @type {string} */ count) => set(Number(count)) }));
}
