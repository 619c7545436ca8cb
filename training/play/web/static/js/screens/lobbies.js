// Choosing who plays, and under which rules. The last choice is kept in the browser.

import { get, post } from "../api.js";
import { cardPicture } from "../board/cards.js";
import { button, h } from "../dom.js";
import { offer } from "../offer.js";
import { agentOptions, form, labelled, rulesFields, rulesIn, select, valuesOf } from "../panels/fields.js";
import { showHelp } from "../panels/help.js";
import { link } from "../visit.js";
import { fileLine } from "./files.js";

/** @typedef {Record<string, any>} Chosen the form's values, by name */
/**
 * @typedef {object} Lobby
 * @property {string} screen
 * @property {string} title
 * @property {Child} lead
 * @property {Chosen} usual
 * @property {Record<string, (chosen: Chosen) => string>} agents the agent that each field stands for
 * @property {(chosen: Chosen) => Child} fields
 * @property {(chosen: Chosen) => Promise<{key: string}>} start
 */

/** A formation for each level, stronger as they go. @type {Record<string, string>} */
const CRESTS = { easy: "Y2 N4 B1", medium: "B4 N5 G6", hard: "G7 B7 Y7", hardest: "R7 R8 R9" };
/** @type {[string, string][]} */
const SEATS = [
  ["0", "First"],
  ["1", "Second"],
  ["random", "Toss a coin"],
];
const LISTED = 3;

/** @param {Show} show */
export function playLobby(show) {
  const own = agentOptions((agent) => !agent.is_level);
  const named = (/** @type {Chosen} */ chosen) => (own.find(([key]) => key === chosen.named) ?? own[0])?.[0];
  const level = (/** @type {Chosen} */ { opponent }) => (opponent === "named" && !own.length ? "medium" : opponent);
  const opponent = (/** @type {Chosen} */ chosen) => (level(chosen) === "named" ? named(chosen) : level(chosen));
  return lobby(show, {
    screen: "play",
    title: "Choose your opponent",
    lead: ["Two clans, nine stones, and three cards to a side. ", button("How to play", showHelp, { class: "link" })],
    usual: { opponent: "named" },
    agents: { named: opponent, opponent },
    fields: (chosen) => [
      opponents(level(chosen), own, chosen.named),
      settings(rulesFields(chosen), labelled("You move", select(SEATS, chosen.seat, { name: "seat" }))),
    ],
    start(chosen) {
      const seat = chosen.seat === "random" ? chosen.seat : Number(chosen.seat);
      return post(["games"], { opponent: opponent(chosen), seat, rules: rulesIn(chosen) });
    },
  });
}

/** @param {Show} show */
export function watchLobby(show) {
  const agents = agentOptions(() => true);
  return lobby(show, {
    screen: "watch",
    title: "Watch two agents",
    lead: "A network shows its policy, its value and its guess at the other hand, before each of its moves.",
    usual: { near: offer.agents.find((agent) => !agent.is_level)?.key ?? "hard", far: "hard" },
    agents: { far: (chosen) => chosen.far, near: (chosen) => chosen.near },
    fields: (chosen) => [
      settings(
        labelled("Moves first", select(agents, chosen.near, { name: "near" })),
        labelled("Moves second", select(agents, chosen.far, { name: "far" })),
      ),
      settings(rulesFields(chosen)),
    ],
    start: (chosen) => post(["matches"], { agents: [chosen.near, chosen.far], rules: rulesIn(chosen) }),
  });
}

/** The rules follow a user's agent, at first and whenever one is chosen. @param {Show} show @param {Lobby} lobby */
async function lobby(show, { screen, title, lead, usual, agents, fields, start }) {
  /** @type {Chosen} */
  let chosen = { ...usual, ...JSON.parse(localStorage.getItem(screen) ?? "{}") };
  /** @type {SavedFile[]} */
  let open = [];
  const takeRules = (/** @type {string} */ field) =>
    Object.assign(chosen, offer.agents.find((agent) => agent.key === agents[field]?.(chosen))?.rules);
  const oninput = (/** @type {any} */ { target }) => {
    chosen = { ...valuesOf(target.form), ...(target.name === "named" && { opponent: "named" }) };
    takeRules(target.name);
    draw();
  };
  const submit = async (/** @type {Chosen} */ values) => {
    localStorage.setItem(screen, JSON.stringify(values));
    location.hash = link(screen, (await start(values)).key);
  };
  const draw = () =>
    show(
      h(
        "div",
        { class: "page" },
        h("h1", {}, title),
        h("p", { class: "lead" }, lead),
        form(
          { class: "stack", oninput },
          submit,
          fields(chosen),
          h("button", { class: "primary large pinned" }, "Deal"),
        ),
        open.length > 0 && [h("h2", {}, "Or go on with"), h("ul", { class: "games" }, open.map(fileLine))],
      ),
    );
  Object.keys(agents).forEach(takeRules);
  draw();
  /** They come later, since listing them needs the compiled rules. @type {SavedFile[]} */
  const files = await get(["files"]);
  const isOpen = (/** @type {SavedFile} */ file) => file.games === 1 && !file.first.result;
  open = files.filter((file) => isOpen(file) && file.is_own === (screen === "play")).slice(0, LISTED);
  draw();
}

/** @param {Child[]} fields */
function settings(...fields) {
  return h("div", { class: "box settings" }, fields);
}

/** @param {string} chosen @param {[string, string][]} own @param {string | undefined} named */
function opponents(chosen, own, named) {
  const radio = (/** @type {string} */ value) =>
    h("input", { type: "radio", name: "opponent", value, checked: value === chosen });
  const levels = offer.agents
    .filter((agent) => agent.is_level)
    .map(({ key, title, about }) => {
      const cards = CRESTS[key].split(" ").map((card) => cardPicture(card));
      const crest = h("span", { class: "fan" }, cards);
      return h("label", { class: "box level" }, radio(key), crest, h("b", {}, title), h("small", {}, about));
    });
  const yours = h(
    "div",
    { class: "box level own" },
    h("label", {}, radio("named"), h("b", {}, "Your agent")),
    select(own, named, { name: "named", "aria-label": "Which of your agents" }),
  );
  return h("div", { class: "levels", role: "radiogroup", "aria-label": "Opponent" }, levels, own.length > 0 && yours);
}
