// From the address to a screen. Each address holds all that is needed, so reloading and going back just work.

import { Refusal } from "./api.js";
import { watchServer } from "./connection.js";
import { byId, h, holdClicks, render } from "./dom.js";
import { showProblem } from "./notices.js";
import { refreshOffer } from "./offer.js";
import { showHelp } from "./panels/help.js";
import { gamesOfFile, savedGames } from "./screens/files.js";
import { playLobby, watchLobby } from "./screens/lobbies.js";
import { play } from "./screens/play.js";
import { review } from "./screens/review.js";
import { setUp } from "./screens/set-up.js";
import { watch } from "./screens/watch.js";
import { takeSecret } from "./secret.js";
import { beginVisit, visitSignal } from "./visit.js";

const FORBIDDEN = 403;

/** The first that fits gets the parts of the address. @type {[RegExp, (show: Show, ...parts: string[]) => Promise<unknown>][]} */
const SCREENS = [
  [/^play\/./, play],
  [/^review\/[^/]+(\/page\/\d+)?$/, (show, key, _, page) => gamesOfFile(show, key, Number(page ?? 1))],
  [/^review\/./, review],
  [/^review/, savedGames],
  [/^watch\/./, watch],
  [/^watch/, watchLobby],
  [/^set-up/, setUp],
];

async function route() {
  beginVisit();
  showProblem(null);
  const [root, signal, address] = [byId("screen"), visitSignal(), location.hash.slice(2)];
  const [name, ...parts] = address.split("/");
  const screen = SCREENS.find(([pattern]) => pattern.test(address))?.[1];
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === `#/${screen ? name : "play"}` ? "page" : null;
  }
  /** @type {Show} */
  const show = (view) => signal.aborted || render(root, view);
  show(h("progress", { class: "loading", "aria-label": "Loading" }));
  try {
    await refreshOffer();
    byId("help").removeAttribute("disabled"); // it shows the cards
    await (screen ?? playLobby)(show, ...parts.map(decodeURIComponent));
  } catch (error) {
    if (!((error instanceof Refusal || error instanceof URIError) && root.querySelector(".loading"))) throw error;
    const isLocked = error instanceof Refusal && error.status === FORBIDDEN;
    const back = !isLocked && h("a", { class: "button", href: "#/review" }, "Saved games");
    const title = isLocked ? "This board needs its secret" : "That cannot be opened";
    show(h("div", { class: "page" }, h("h1", {}, title), h("p", {}, error.message), back));
  }
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) showProblem(event.reason.message);
  if (event.reason instanceof Refusal || event.reason?.name === "AbortError") event.preventDefault();
});
// A held Enter would press whatever gets the focus next.
addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
byId("screen").addEventListener("click", () => showProblem(null), { capture: true });
byId("help").addEventListener("click", showHelp);
holdClicks();
await takeSecret();
addEventListener("hashchange", route);
watchServer();
route();
