// What a judge says of one move. Each figure is its mover's, and says so.

import { chip } from "../board/cards.js";
import { h } from "../dom.js";
import { counted, listed, MARK_SIGNS, percent, whose } from "../words.js";
import { moveLabel } from "./move-list.js";

const KINDS = 5;
/** @type {Record<string, (stone: string) => string>} */
const EFFECTS = {
  claims: (stone) => `It wins ${stone}.`,
  saves: (stone) => `It saves ${stone}, which the move played loses.`,
  leaves: (stone) => `It leaves ${stone} open, which the move played wins.`,
  "gives up": (stone) => `It gives up ${stone}.`,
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

/** @param {Mark | null | undefined} mark */
export function markBadge(mark) {
  return mark && h("span", { class: ["badge", mark], role: "img", "aria-label": mark, title: mark }, MARK_SIGNS[mark]);
}

/** What the move did to its player's chances. @param {Decision} decision @param {string[]} names */
export function judgement(decision, names) {
  const { player, chance, loss, mark, exact, horizon } = decision;
  const called = mark && h("b", { class: "called" }, `${mark}. `);
  if (exact) {
    const result = (/** @type {number} */ worth) => ["a loss", "a draw", "a win"][Math.round(2 * worth)];
    const change = loss ? `from ${result(chance)} to ${result(chance - loss)}` : `still ${result(chance)}`;
    return h("p", {}, called, `${whose(names[player])} result in the ${horizon}, with best play: ${change}.`);
  }
  const [before, points] = [Math.round(100 * chance), pointsLost(decision)];
  const change = points ? `falls from ${before}% to ${Math.max(before - points, 0)}%` : `stays at ${percent(chance)}`;
  return h("p", {}, called, `${whose(names[player])} chance to win the ${horizon} ${change}.`);
}

/** The better move, and what the rules alone say of each stone on which it differs. @param {Decision} decision @param {Rules} rules */
export function betterMove({ better, choice, reasons }, { tactics }) {
  if (!better) return null;
  const effects = reasons.map(({ effect, stone }) => effect && ` ${EFFECTS[effect](`stone ${stone + 1}`)}`);
  const stones = reasons.map(({ stone, better: [mine, theirs], played: [mineNow, theirsNow] }) => {
    const [isAlike, isOppositeAlike] = [areAlike(mine, mineNow), areAlike(theirs, theirsNow)];
    return h(
      "dl",
      { class: "reason" },
      h("dt", {}, `Stone ${stone + 1}`),
      isAlike ? sideLine("Either way", mine) : [sideLine("Better", mine), sideLine("Played", mineNow)],
      isOppositeAlike
        ? theirs.cards.length > 0 && sideLine("Opposite", theirs)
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

/** @param {string} label @param {Side} side */
function sideLine(label, side) {
  const shown = side.cards.length ? side.cards.map((card) => [chip(card), " "]) : "an empty side ";
  return h("dd", {}, h("span", {}, `${label}: `), shown, prospects(side));
}

/** @param {Side} side */
function prospects({ kinds, total, is_complete }) {
  const [best, ...others] = kinds.map((kind) => kind.replace("_", " "));
  if (!best) return "cannot be completed";
  if (is_complete) return `is ${best} ${total}`;
  if (kinds.length === KINDS) return "can make anything";
  // Beside others, a mere sum goes without saying.
  return `can make ${listed([`${best} up to ${total}`, ...others.filter((kind) => kind !== "sum")], "or")}`;
}
