// Saying when the server is still getting ready, cannot save, or is gone.

import { byId, h, render } from "./dom.js";
import { showProblem } from "./notices.js";
import { fetchApi } from "./secret.js";
import { sleep } from "./visit.js";

const CALM_MS = 2000;
const EAGER_MS = 400;

/** @type {((value?: unknown) => void)[]} */
const waiting = [];

export function serverIsBack() {
  return new Promise((resolve) => waiting.push(resolve));
}

export async function watchServer() {
  let wasUnsaved = false;
  let setAside = null;
  while (true) {
    const status = await fetchApi("status")
      .then((response) => response.json())
      .catch(() => null);
    if (status) for (const resolve of waiting.splice(0)) resolve();
    if (wasUnsaved && status && status.set_aside !== setAside) {
      showProblem(`The game was changed elsewhere. Your unsaved moves are under Review, as “${status.set_aside}”.`);
    }
    if (status) [wasUnsaved, setAside] = [Boolean(status.unsaved), status.set_aside];
    render(byId("connection"), notice(status));
    await sleep(status && !status.preparing ? CALM_MS : EAGER_MS);
  }
}

/** @param {{preparing?: {part: string, done: number, parts: number} | null, unsaved?: string | null} | null} status */
function notice(status) {
  const bad = (/** @type {string} */ lead, /** @type {string} */ rest) =>
    h("p", { class: "notice bad" }, h("b", {}, lead), rest);
  if (!status) {
    return bad("The server is not answering.", "Start it again with “schotten serve”, and this page will carry on.");
  }
  if (status.unsaved) return bad("Not saved yet.", `${status.unsaved} The server keeps your moves, and keeps trying.`);
  if (!status.preparing) return null;
  const { part, done, parts } = status.preparing;
  const progress = h("progress", { max: parts, value: done + 0.5, "aria-hidden": "true" });
  return h("p", { class: "notice" }, progress, `Preparing ${part}. The first time on a machine takes up to a minute.`);
}
