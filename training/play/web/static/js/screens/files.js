// The lists of saved games.

import { get, upload } from "../api.js";
import { h } from "../dom.js";
import { offer } from "../offer.js";
import { fileButton } from "../panels/fields.js";
import { link } from "../visit.js";
import { counted, rulesTitle } from "../words.js";

const NAMES_SHOWN = 6;

/** @param {Show} show */
export async function savedGames(show) {
  /** @type {SavedFile[]} */
  const files = await get(["files"]);
  const take = async (/** @type {File} */ file) => {
    location.hash = reviewLink(await upload(["files"], file, offer.max_upload));
  };
  const about = `Or open a file from “schotten play” or “schotten eval --record”, of up to ${offer.max_upload >> 20} MiB.`;
  const none = h("p", { class: "box" }, "No game has been saved yet. ", h("a", { href: link("play") }, "Play one."));
  show(
    h(
      "div",
      { class: "page" },
      h("header", {}, h("h1", {}, "Review a game"), fileButton("Open a record…", take)),
      h("p", { class: "lead" }, `See where it was won and lost. ${about}`),
      files.length ? h("ul", { class: "games" }, files.map(fileLine)) : none,
    ),
  );
}

/** @param {Show} show @param {string} key @param {number} page */
export async function gamesOfFile(show, key, page) {
  /** @type {{games: (Summary & {number: number, problem?: string})[], pages: number}} */
  const { games, pages } = await get(["files", key], { page });
  const lines = games.map((game) => {
    const review = h("a", { class: "button", href: link("review", key, game.number) }, "Review");
    return game.problem
      ? problemLine(`Game ${game.number}`, game.problem)
      : gameLine(game, `Game ${game.number}`, review);
  });
  const turn = (/** @type {string} */ label, /** @type {number} */ to) => {
    const href = to >= 1 && to <= pages && link("review", key, "page", to);
    return h("a", { class: "button", href, "aria-disabled": !href }, label);
  };
  const paging = [turn("Previous", page - 1), h("span", {}, `Page ${page} of ${pages}`), turn("Next", page + 1)];
  const heading = h("header", {}, h("h1", {}, key), pages > 1 && h("div", { class: "row" }, paging));
  show(h("div", { class: "page" }, heading, h("ul", { class: "games" }, lines)));
}

/** @param {SavedFile} file */
export function fileLine(file) {
  const { key, problem, games, first, players, is_own, modified } = file;
  if (problem) return problemLine(key, problem);
  const when = new Date(1000 * modified).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const review = h("a", { class: "button", href: reviewLink(file) }, games > 1 ? "Open" : "Review");
  if (games > 1) {
    const names = players.length > NAMES_SHOWN ? [...players.slice(0, NAMES_SHOWN), "others"] : players;
    const all = { ...first, names: names.length > 1 ? names : first.names, result: counted(games, "game") };
    return gameLine(all, `${key}, ${when}`, review);
  }
  const goOn = h("a", { class: "button primary", href: link(is_own ? "play" : "watch", key) }, "Continue");
  return gameLine(first, `${key}, ${when}`, !first.result && goOn, review);
}

/** @param {{key: string, games: number}} file */
function reviewLink({ key, games }) {
  return games > 1 ? link("review", key) : link("review", key, 1);
}

/** @param {string} name @param {string} problem */
function problemLine(name, problem) {
  return h("li", {}, h("div", {}, h("b", {}, name), h("small", {}, problem)));
}

/** @param {Summary} game @param {string} place @param {Child[]} links */
function gameLine({ names, rules, moves, result }, place, ...links) {
  const [one, other] = names.map((name) => h("bdi", {}, name));
  const title = h("b", {}, names.length > 2 ? names.join(" · ") : [one, " against ", other]);
  return h(
    "li",
    {},
    h("div", {}, title, h("small", {}, `${rulesTitle(rules)}. ${place}`)),
    h("span", { class: "result" }, result ?? `After ${counted(moves, "move")}`),
    h("div", { class: "row" }, links),
  );
}
