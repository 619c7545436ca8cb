// Putting things into words.

import { h } from "./dom.js";
import { offer } from "./offer.js";

/** @type {Record<Badge, string>} */
export const MARK_SIGNS = { uncertain: "~", inaccuracy: "?!", mistake: "?", blunder: "??" };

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

/** One line that begins with a name. Only the name is cut short, and never the letter of a twin. @param {string} name */
export function named(name, text = name) {
  const head = text.startsWith(name) ? name.replace(/ [AB]$/, "") : text;
  return h("span", { class: "named", title: text }, h("span", {}, head), text.slice(head.length));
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
