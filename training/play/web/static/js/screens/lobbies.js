// Choosing who plays, and under which rules. The last choice is kept in the browser.

import { get, post } from "../api.js";
import { cardPicture } from "../board/cards.js";
import { button, h, redraw } from "../dom.js";
import { offer } from "../offer.js";
import { agentSelect, form, labelled, rulesFields, rulesIn, select, takeRulesOf } from "../panels/fields.js";
import { showHelp } from "../panels/help.js";
import { link } from "../visit.js";
import { fileLine } from "./files.js";

/** A formation for each level, stronger as they go. @type {Record<string, string>} */
const CRESTS = { easy: "Y2 N4 B1", medium: "B4 N5 G6", hard: "G7 B7 Y7", hardest: "R7 R8 R9" };
/** @type {[string, string][]} */
const SEATS = [
  ["0", "First"],
  ["1", "Second"],
  ["random", "Toss a coin"],
];
const LISTED = 3;

/** @param {HTMLElement} root */
export async function playLobby(root) {
  const last = lastChoice("play");
  const start = async (/** @type {Record<string, string>} */ chosen) => {
    const opponent = chosen.opponent === "named" ? chosen.named : chosen.opponent;
    const seat = chosen.seat === "random" ? chosen.seat : Number(chosen.seat);
    await begin("play", chosen, post(["games"], { opponent, seat, rules: rulesIn(chosen) }));
  };
  const lead = [
    "Two clans, nine stones, and three cards to a side. ",
    button("How to play", showHelp, { class: "link" }),
  ];
  const settings = h(
    "div",
    { class: "box settings" },
    rulesFields(last),
    labelled("You move", select("seat", SEATS, last.seat)),
  );
  const choices = form(
    { class: "stack" },
    start,
    opponents(last),
    settings,
    h("button", { class: "primary large" }, "Deal"),
  );
  followAgents(choices, ["opponent", "named"]);
  await showLobby(root, "Choose your opponent", lead, choices, true);
}

/** @param {HTMLElement} root */
export async function watchLobby(root) {
  const last = lastChoice("watch");
  const start = async (/** @type {Record<string, string>} */ chosen) => {
    await begin("watch", chosen, post(["matches"], { agents: [chosen.near, chosen.far], rules: rulesIn(chosen) }));
  };
  const named = offer.agents.find((agent) => !agent.is_level)?.key;
  const players = h(
    "div",
    { class: "box settings" },
    labelled(
      "Moves first",
      agentSelect("near", () => true, last.near ?? named ?? "hard"),
    ),
    labelled(
      "Moves second",
      agentSelect("far", () => true, last.far ?? "hard"),
    ),
  );
  const rules = h("div", { class: "box settings" }, rulesFields(last));
  const lead = ["A network shows its policy, its value and its guess at the other hand, before each of its moves."];
  const choices = form({ class: "stack" }, start, players, rules, h("button", { class: "primary large" }, "Deal"));
  followAgents(choices, ["far", "near"]);
  await showLobby(root, "Watch two agents", lead, choices, false);
}

/** The rules follow the agents in these fields, now and whenever one is chosen. @param {HTMLElement} choices @param {string[]} fields */
function followAgents(choices, fields) {
  const follow = (/** @type {string} */ field) => {
    const chosen = Object.fromEntries(new FormData(/** @type {HTMLFormElement} */ (choices)));
    const key = chosen[field] === "named" ? chosen.named : chosen[field];
    takeRulesOf(choices, String(key));
  };
  fields.filter((field) => field !== "named").forEach(follow);
  choices.addEventListener("change", ({ target }) => {
    const { name } = /** @type {HTMLInputElement} */ (target);
    if (fields.includes(name)) follow(name);
  });
}

/** @param {Record<string, string>} last */
function opponents(last) {
  const named = agentSelect("named", (agent) => !agent.is_level, last.named, { "aria-label": "Which of your agents" });
  const usual = named.length ? "named" : "medium";
  const chosen = last.opponent === "named" ? usual : (last.opponent ?? usual);
  const radio = (/** @type {string} */ value) =>
    h("input", { type: "radio", name: "opponent", value, checked: value === chosen });
  const levels = offer.agents
    .filter((agent) => agent.is_level)
    .map(({ key, title, about }) => {
      const crest = h(
        "span",
        { class: "fan" },
        CRESTS[key].split(" ").map((card) => cardPicture(card)),
      );
      return h("label", { class: "box level" }, radio(key), crest, h("b", {}, title), h("small", {}, about));
    });
  const own = radio("named");
  named.addEventListener("change", () => own.click());
  const yours =
    named.length > 0 && h("div", { class: "box level named" }, h("label", {}, own, h("b", {}, "Your agent")), named);
  return h("div", { class: "levels", role: "radiogroup", "aria-label": "Opponent" }, levels, yours);
}

/** The games are listed later, since that needs the compiled rules. @param {HTMLElement} root @param {string} title @param {(string | Node)[]} lead @param {Node} choices @param {boolean} areOwn */
async function showLobby(root, title, lead, choices, areOwn) {
  const page = h("div", { class: "page" }, h("h1", {}, title), h("p", { class: "lead" }, lead), choices);
  redraw(root, page);
  /** @type {SavedFile[]} */
  const files = await get(["files"]);
  const open = files.filter((file) => file.games === 1 && !file.first.result && file.is_own === areOwn);
  const lines = open.slice(0, LISTED).map(fileLine);
  if (lines.length) page.append(h("h2", {}, "Or go on with"), h("ul", { class: "games" }, lines));
}

/** @param {string} screen @param {Record<string, string>} chosen @param {Promise<{key: string}>} starting */
async function begin(screen, chosen, starting) {
  localStorage.setItem(screen, JSON.stringify(chosen));
  location.hash = link(screen, (await starting).key);
}

/** @param {string} screen @returns {Record<string, string>} */
function lastChoice(screen) {
  return JSON.parse(localStorage.getItem(screen) ?? "{}");
}
