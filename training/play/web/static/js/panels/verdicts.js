// What a judge says of one move. Each figure is its mover's, and says so.

import { chip } from "../board/cards.js";
import { h } from "../dom.js";
import { counted, MARK_SIGNS, percent, whose } from "../words.js";
import { moveLabel } from "./move-list.js";

const CARDS_SHOWN = 3;
/** @type {Record<string, (stone: string) => string>} */
const EFFECTS = {
  claims: (stone) => `It wins ${stone}`,
  saves: (stone) => `It saves ${stone}, which the move played loses`,
  leaves: (stone) => `It leaves ${stone} open, which the move played wins`,
  "gives up": (stone) => `It gives up ${stone}`,
};

/** In points of winning chance. @param {Decision} decision */
export function pointsLost({ loss }) {
  return Math.round(100 * loss);
}

/** @param {Decision} decision */
export function lossFigure(decision) {
  const points = pointsLost(decision);
  const label = `gives up ${counted(points, "point")}`;
  return h("span", { class: "figure", role: "img", "aria-label": label, title: label }, points ? `−${points}` : "0");
}

/** @param {Badge | null | undefined} mark */
export function markBadge(mark) {
  return mark && h("span", { class: ["badge", mark], role: "img", "aria-label": mark, title: mark }, MARK_SIGNS[mark]);
}

/** What the move did to its player's chances. @param {Decision} decision @param {string[]} names */
export function judgement(decision, names) {
  const { player, chance, loss, error, badge, exact, horizon } = decision;
  const called = badge && h("b", { class: "called" }, `${badge}. `);
  if (exact) {
    const result = (/** @type {number} */ worth) => ["a loss", "a draw", "a win"][Math.round(2 * worth)];
    const change = loss ? `from ${result(chance)} to ${result(chance - loss)}` : `still ${result(chance)}`;
    return h("p", {}, called, `${whose(names[player])} result in the ${horizon}, with best play: ${change}.`);
  }
  const [before, points] = [Math.round(100 * chance), pointsLost(decision)];
  const change = points ? `falls from ${before}% to ${Math.max(before - points, 0)}%` : `stays at ${percent(chance)}`;
  const doubt =
    badge === "uncertain" &&
    ` With a standard error of ${(100 * error).toFixed(1)} points, that is too uncertain to mark as a mistake.`;
  return h("p", {}, called, `${whose(names[player])} chance to win the ${horizon} ${change}.`, doubt);
}

/** The better move, and what the rules alone say of each stone on which it differs. @param {Decision} decision @param {Rules} rules */
export function betterMove({ better, choice, reasons }, { tactics }) {
  if (!better) return null;
  const effects = reasons.map(({ effect, stone, proof }) => {
    const needed = proof.slice(0, CARDS_SHOWN).map(chip);
    const why = proof.length > 0 && [", since the losing side then cannot get ", joined(needed, " or ")];
    return effect && [` ${EFFECTS[effect](`stone ${stone + 1}`)}`, why, "."];
  });
  const stones = reasons.map(({ stone, better: [mine, theirs], played: [mineNow, theirsNow] }) => {
    const [isAlike, isOppositeAlike] = [areAlike(mine, mineNow), areAlike(theirs, theirsNow)];
    return h(
      "dl",
      { class: "reason" },
      h("dt", {}, `Stone ${stone + 1}`),
      isAlike ? sideLine("Either way", mine) : [sideLine("Better", mine), sideLine("Played", mineNow)],
      isOppositeAlike
        ? sideLine("Opposite", theirs)
        : [sideLine("Opposite, better", theirs), sideLine("Opposite, played", theirsNow)],
    );
  });
  const then = choice && [", then ", moveLabel(choice)];
  const caveat =
    tactics && stones.length > 0 && h("p", { class: "aside" }, "Tactic cards still to come may change that.");
  return [h("p", { class: "better" }, "Better was ", moveLabel(better), then, ".", effects), stones, caveat];
}

/** @param {Side} one @param {Side} other */
function areAlike(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** An empty side gets none. @param {string} label @param {Side} side */
function sideLine(label, side) {
  const cards = side.cards.map((card) => [chip(card), " "]);
  return cards.length > 0 && h("dd", {}, h("span", {}, `${label}: `), cards, outlook(side));
}

/** @param {Side} side */
function outlook({ prospects, is_complete }) {
  const [best, next] = prospects;
  if (!best) return "cannot be completed";
  if (is_complete) return `is ${kindOf(best)} ${best.total}`;
  const [first, second] = [best, next].map(
    (each) => each && `${kindOf(each)} ${each.ways > 1 ? "up to " : ""}${each.total}`,
  );
  return [`can make ${first}`, best.kind !== "sum" && needs(best), second && `, or else ${second}`];
}

/** @param {Prospect} prospect */
function kindOf({ kind }) {
  return kind.replace("_", " ");
}

/** The cards that make it, if they are few, and which of them are in the hand. @param {Prospect} prospect */
function needs({ ways, examples, held }) {
  const inHand = held.length > 0 && [held.map(chip), " in hand"];
  if (ways > examples.length || examples.flat().length > CARDS_SHOWN)
    return [` (${counted(ways, "way")}`, inHand && [", ", inHand], ")"];
  const sets = examples.map((cards) => cards.map(chip));
  return [" with ", joined(sets, " or "), inHand && [" (", inHand, ")"]];
}

/** @param {Child[]} parts @param {string} joiner */
function joined(parts, joiner) {
  return parts.map((part, index) => [index > 0 && joiner, part]);
}
