// Dragging a card is a click on it, and then a click on the place where it is let go.

import { h } from "../dom.js";
import { visitSignal } from "../visit.js";
import { cardPicture } from "./cards.js";

const LEAST_PIXELS = 7;

/** @param {HTMLElement} screen */
export function allowDragging(screen) {
  screen.addEventListener("pointerdown", (down) => {
    const card = down.target instanceof Element && down.target.closest("button[data-card]:enabled");
    if (card instanceof HTMLElement && down.isPrimary && down.button === 0) follow(screen, card, down);
  });
}

/** @param {HTMLElement} screen @param {HTMLElement} card @param {PointerEvent} down */
function follow(screen, card, down) {
  const gesture = new AbortController();
  const signal = AbortSignal.any([gesture.signal, visitSignal()]);
  const dragged = h("div", { class: "dragged", "data-key": card.dataset.key }, cardPicture(card.dataset.card ?? ""));

  const move = (/** @type {PointerEvent} */ { clientX, clientY }) => {
    if (!dragged.isConnected) {
      if (Math.hypot(clientX - down.clientX, clientY - down.clientY) < LEAST_PIXELS) return;
      screen.setPointerCapture(down.pointerId); // the card itself is about to be drawn anew
      if (card.ariaPressed !== "true") card.click();
      dragged.style.width = `${screen.querySelector(".side")?.clientWidth}px`;
      screen.append(dragged);
    }
    Object.assign(dragged.style, { left: `${clientX}px`, top: `${clientY}px` });
  };
  const letGo = (/** @type {PointerEvent} */ { type, clientX, clientY }) => {
    gesture.abort();
    const under = document.elementFromPoint(clientX, clientY);
    const target = under?.closest(".target") ?? under?.closest(".column")?.querySelector(".target");
    // A card that has found a place stays there until the board is next drawn.
    if (dragged.isConnected && type === "pointerup" && target instanceof HTMLElement) target.click();
    else dragged.remove();
  };
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", letGo, { signal });
  addEventListener("pointercancel", letGo, { signal });
}
