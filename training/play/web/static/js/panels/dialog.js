import { button, h, render } from "../dom.js";
import { visitSignal } from "../visit.js";

/** Returns a function that closes it. @param {string} title @param {Child[]} contents */
export function openDialog(title, ...contents) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  const close = () => dialog.close();
  Object.assign(dialog, { ariaLabel: title, onclose: () => dialog.remove() });
  const closer = button("×", close, { class: "plain", "aria-label": "Close" });
  render(dialog, h("header", {}, h("h2", {}, title), closer), contents);
  visitSignal().addEventListener("abort", close);
  dialog.showModal();
  return close;
}
