import { button, h } from "../dom.js";
import { visitSignal } from "../visit.js";

/** Returns a function that closes it. @param {string} title @param {Node[]} contents */
export function openDialog(title, ...contents) {
  /** @type {() => void} */
  const close = () => dialog.close();
  const heading = h("header", {}, h("h2", {}, title), button("×", close, { class: "plain", "aria-label": "Close" }));
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, heading, contents);
  visitSignal().addEventListener("abort", close);
  document.body.append(dialog);
  dialog.showModal();
  return close;
}
