// The lists of saved games.

import { get, upload } from "../api.js";
import { button, h, redraw } from "../dom.js";
import { offer } from "../offer.js";
import { fileButton } from "../panels/fields.js";
import { link } from "../visit.js";
import { counted, rulesTitle } from "../words.js";

/** @param {HTMLElement} root */
export async function savedGames(root) {
  /** @type {SavedFile[]} */
  const files = await get(["files"]);
  const take = async (/** @type {File} */ file) => {
    location.hash = reviewLink(await upload(["files"], file, offer.max_upload));
  };
  const about = `Or open a file from “schotten play” or “schotten eval --record”, of up to ${offer.max_upload >> 20} MiB.`;
  const none = h("p", { class: "box" }, "No game has been saved yet. ", h("a", { href: link("play") }, "Play one."));
  redraw(
    root,
    h(
      "div",
      { class: "page" },
      h("header", {}, h("h1", {}, "Review a game"), fileButton("Open a record…", take)),
      h("p", { class: "lead" }, `See where it was won and lost. ${about}`),
      files.length ? h("ul", { class: "games" }, files.map(fileLine)) : none,
    ),
  );
}

/** @param {HTMLElement} root @param {string} key */
export async function gamesOfFile(root, key) {
  const show = async (/** @type {number} */ page) => {
    /** @type {{games: (Summary & {number: number})[], pages: number}} */
    const { games, pages } = await get(["files", key], { page });
    history.replaceState({ page }, "");
    const lines = games.map((game) =>
      gameLine(
        game,
        `Game ${game.number}`,
        h("a", { class: "button", href: link("review", key, game.number) }, "Review"),
      ),
    );
    const paging = [
      button("Previous", () => show(page - 1), { disabled: page === 1 }),
      h("span", {}, `Page ${page} of ${pages}`),
      button("Next", () => show(page + 1), { disabled: page === pages }),
    ];
    const heading = h("header", {}, h("h1", {}, key), pages > 1 && h("div", { class: "row" }, paging));
    redraw(root, h("div", { class: "page" }, heading, h("ul", { class: "games" }, lines)));
  };
  await show(history.state?.page ?? 1);
}

/** @param {SavedFile} file */
export function fileLine(file) {
  const { key, problem, games, first, is_own, modified } = file;
  if (problem) return h("li", {}, h("div", {}, h("b", {}, key), h("small", {}, problem)));
  const when = new Date(1000 * modified).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const review = h("a", { class: "button", href: reviewLink(file) }, games > 1 ? "Open" : "Review");
  if (games > 1) return gameLine({ ...first, result: counted(games, "game"), moves: 0 }, `${key}, ${when}`, review);
  const goOn = h("a", { class: "button primary", href: link(is_own ? "play" : "watch", key) }, "Continue");
  return gameLine(first, `${key}, ${when}`, !first.result && goOn, review);
}

/** @param {{key: string, games: number}} file */
function reviewLink({ key, games }) {
  return games > 1 ? link("review", key) : link("review", key, 1);
}

/** @param {Summary} game @param {string} place @param {(Node | false)[]} links */
function gameLine({ names, rules, moves, result }, place, ...links) {
  const title = h("b", {}, h("bdi", {}, names[0]), " against ", h("bdi", {}, names[1]));
  return h(
    "li",
    {},
    h("div", {}, title, h("small", {}, `${rulesTitle(rules)}. ${place}`)),
    h("span", { class: "result" }, result ?? `After ${counted(moves, "move")}`),
    h("div", { class: "row" }, links),
  );
}
