// Putting things into words.

import { offer } from "./offer.js";

/** @type {Record<Mark, string>} */
export const MARK_SIGNS = { inaccuracy: "?!", mistake: "?", blunder: "??" };

/** @param {string} card */
export function cardTitle(card) {
  return offer.cards[card]?.title ?? `a ${card} card, face down`;
}

/** @param {number} share */
export function percent(share) {
  return `${Math.round(100 * share)}%`;
}

/** @param {number} chance @param {boolean} isExact */
export function worth(chance, isExact) {
  return isExact ? ["loses", "draws", "wins"][Math.round(2 * chance)] : percent(chance);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {string[]} words @param {string} joiner */
export function listed(words, joiner) {
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} ${joiner} ${words.at(-1)}` : words.join("");
}

/** @param {string} name */
export function whose(name) {
  return name === "You" ? "Your" : `${name}’s`;
}

/** @param {Rules} rules */
export function rulesTitle({ tactics, expert, rounds }) {
  const parts = [tactics ? "Tactic game" : "Base game", expert && "expert claims", rounds > 1 && `${rounds} rounds`];
  return parts.filter(Boolean).join(", ");
}

/** @param {Entry} entry @param {string[]} names */
export function told(entry, names) {
  const drawn = entry.drawn.map((card) => `Drew ${cardTitle(card)}.`);
  return [`${names[entry.player]}: ${entry.move?.words ?? entry.text}.`, ...drawn, ...entry.outcomes];
}
