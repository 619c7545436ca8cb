// Saying when the server is still getting ready, or is gone.

import { byId, h, render } from "./dom.js";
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
  let started = null;
  while (true) {
    const status = await fetchApi("status")
      .then((response) => response.json())
      .catch(() => null);
    if (status) for (const resolve of waiting.splice(0)) resolve();
    if (started && status?.started && status.started !== started) dispatchEvent(new Event("restart"));
    started = status?.started ?? started;
    render(byId("connection"), notice(status));
    await sleep(status && !status.preparing ? CALM_MS : EAGER_MS);
  }
}

/** @param {{preparing?: {part: string, done: number, parts: number} | null} | null} status */
function notice(status) {
  if (!status) {
    const advice = "Start it again with “schotten serve”, and this page will carry on.";
    return h("p", { class: "notice bad" }, h("b", {}, "The server is not answering."), advice);
  }
  if (!status.preparing) return null;
  const { part, done, parts } = status.preparing;
  const progress = h("progress", { max: parts, value: done + 0.5, "aria-hidden": "true" });
  return h("p", { class: "notice" }, progress, `Preparing ${part}. The first time on a machine takes up to a minute.`);
}
