// Short messages, for the eye and for screen readers.

import { button, byId, h, render } from "./dom.js";

/** It stays until it is closed, or the person does something else. @param {string | null} message */
export function showProblem(message) {
  const close = button("×", () => showProblem(null), { class: "plain", "aria-label": "Close" });
  render(byId("problem"), message && h("p", { class: "notice bad" }, message, close));
}

/** @param {string[]} sentences */
export function announce(...sentences) {
  const announcer = byId("announcer");
  render(announcer.appendChild(document.createElement("p")), sentences.join(" "));
  if (announcer.children.length > 8) announcer.firstChild?.remove();
}
