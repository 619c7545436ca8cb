// Dragging a card is a click on it, and then a click on the place where it is let go.

import { DRAG_PIXELS, distance, find, render } from "../dom.js";
import { visitSignal } from "../visit.js";
import { cardPicture } from "./cards.js";

/** @param {PointerEvent} down @param {BoardOptions} options */
export function startDragging(down, { hasOneSide, ready }) {
  const card = down.target instanceof Element && down.target.closest("button[data-card]:not([aria-disabled])");
  if (!(card instanceof HTMLElement && down.isPrimary && down.button === 0)) return;
  const screen = /** @type {HTMLElement} */ (down.currentTarget);
  const gesture = new AbortController();
  const signal = AbortSignal.any([gesture.signal, visitSignal()]);
  const dragged = Object.assign(document.createElement("div"), { className: "dragged" });

  const move = (/** @type {PointerEvent} */ now) => {
    if (!dragged.isConnected) {
      if (distance(down, now) < DRAG_PIXELS) return;
      screen.setPointerCapture(down.pointerId); // so that letting go is no second click on the card
      if (card.ariaPressed !== "true") card.click();
      dragged.dataset.key = card.dataset.key;
      dragged.style.width = `${find(".side")?.clientWidth}px`;
      render(dragged, cardPicture(card.dataset.card ?? ""));
      document.body.append(dragged);
    }
    Object.assign(dragged.style, { left: `${now.clientX}px`, top: `${now.clientY}px` });
  };
  const letGo = async (/** @type {PointerEvent} */ { type, clientX, clientY }) => {
    gesture.abort();
    await ready?.();
    const under = document.elementFromPoint(clientX, clientY);
    const target = under?.closest(".target") ?? (hasOneSide && under?.closest(".column")?.querySelector(".target"));
    // A card that has found a place stays there until the table changes.
    dragged.classList.add("dropped");
    const isDropped = dragged.isConnected && type === "pointerup" && card.ariaPressed === "true";
    if (isDropped && target instanceof HTMLElement) target.click();
    else dragged.remove();
  };
  visitSignal().addEventListener("abort", () => dragged.remove());
  addEventListener("pointermove", move, { signal });
  addEventListener("pointerup", letGo, { signal });
  addEventListener("pointercancel", letGo, { signal });
}
