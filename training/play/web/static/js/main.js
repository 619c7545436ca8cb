// From the address to a screen. Each address holds all that is needed, so reloading and going back just work.

import { Refusal } from "./api.js";
import { watchServer } from "./connection.js";
import { byId, h, redraw } from "./dom.js";
import { showProblem } from "./notices.js";
import { refreshOffer } from "./offer.js";
import { showHelp } from "./panels/help.js";
import { gamesOfFile, savedGames } from "./screens/files.js";
import { playLobby, watchLobby } from "./screens/lobbies.js";
import { play } from "./screens/play.js";
import { review } from "./screens/review.js";
import { setUp } from "./screens/set-up.js";
import { watch } from "./screens/watch.js";
import { beginVisit } from "./visit.js";

/** By the first part of the address, and then by how many follow. @type {Record<string, ((root: HTMLElement, ...parts: string[]) => Promise<unknown>)[]>} */
const SCREENS = {
  play: [playLobby, play],
  review: [savedGames, gamesOfFile, review, review],
  watch: [watchLobby, watch],
  "set-up": [setUp],
};

async function route() {
  beginVisit();
  showProblem(null);
  const [named, ...parts] = location.hash.slice(2).split("/");
  const name = Object.hasOwn(SCREENS, named) ? named : "play";
  for (const tab of document.querySelectorAll("nav a")) {
    tab.ariaCurrent = tab.getAttribute("href") === `#/${name}` ? "page" : null;
  }
  const root = byId("screen");
  redraw(root, h("progress", { class: "loading", "aria-label": "Loading" }));
  try {
    await refreshOffer();
    await (SCREENS[name][parts.length] ?? SCREENS[name][0])(root, ...parts.map(decodeURIComponent));
  } catch (error) {
    if (!((error instanceof Refusal || error instanceof URIError) && root.querySelector(".loading"))) throw error;
    const back = h("a", { class: "button", href: "#/review" }, "Saved games");
    redraw(root, h("div", { class: "page" }, h("h1", {}, "That cannot be opened"), h("p", {}, error.message), back));
  }
}

addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof Refusal) showProblem(event.reason.message);
  if (event.reason instanceof Refusal || event.reason?.name === "AbortError") event.preventDefault();
});
addEventListener("hashchange", route);
byId("screen").addEventListener("click", () => showProblem(null), { capture: true });
byId("help").addEventListener("click", showHelp);
watchServer();
route();
