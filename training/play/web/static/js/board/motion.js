// Cards that move between two drawings of the board glide there.

import { whileHere } from "../visit.js";

const GLIDE = { duration: 320, easing: "cubic-bezier(.25, .8, .3, 1)" };

export function isStill() {
  return matchMedia("(prefers-reduced-motion: reduce)").matches;
}

/** Where each piece is. One that is being dragged comes last, and so counts. */
export function whereabouts() {
  const pieces = [...document.querySelectorAll(".board [data-key], .dragged")];
  return new Map(pieces.map((piece) => [piece.getAttribute("data-key"), piece.getBoundingClientRect()]));
}

/**
 * A card that was not in view comes from the far hand if it is now on the table, and otherwise from its deck.
 * @param {ReturnType<typeof whereabouts>} before
 */
export function glide(before) {
  for (const piece of before.size ? document.querySelectorAll(".board [data-key]") : []) {
    const now = piece.getBoundingClientRect();
    const then = before.get(piece.getAttribute("data-key")) ?? sourceOf(piece)?.getBoundingClientRect() ?? now;
    const [x, y] = [then.x + then.width / 2 - now.x - now.width / 2, then.y + then.height / 2 - now.y - now.height / 2];
    if (Math.hypot(x, y) < 1) continue;
    const zIndex = Math.hypot(x, y) > now.height / 2 ? 9 : "auto";
    const from = { translate: `${x}px ${y}px`, scale: Math.min(then.width / now.width, 1.5), zIndex };
    piece.animate([from, { translate: "0 0", scale: 1, zIndex }], GLIDE);
  }
}

/** Until the cards have come to rest. */
export function settled() {
  const glides = isStill() ? [] : (document.querySelector(".board")?.getAnimations({ subtree: true }) ?? []);
  return whileHere(Promise.allSettled(glides.map((each) => each.finished)));
}

/** @param {Element} piece */
function sourceOf(piece) {
  if (!piece.closest(".hand")) return document.querySelector(".far .hand .card:last-of-type");
  return document.querySelector(`[data-deck=${piece.querySelector(".tactic, .back-tactic") ? "tactic" : "clan"}]`);
}
