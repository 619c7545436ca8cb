// Starting a game from a moment of a saved one, or from a position.

import { post } from "../api.js";
import { h } from "../dom.js";
import { link } from "../visit.js";
import { openDialog } from "./dialog.js";
import { agentOptions, form, labelled, select } from "./fields.js";

/** @param {object} start the request's `moment` or `position` @param {Scene} scene @param {boolean} mayChangeSeat */
export function askToPlayOn(start, { rules, viewer }, mayChangeSeat) {
  /** @type {[number, string][]} */
  const seats = [
    [viewer, "The near side"],
    [1 - viewer, "The far side"],
  ];
  const submit = async (/** @type {Record<string, string>} */ { opponent, seat }) => {
    const wanted = { ...start, opponent: opponent || null, seat: Number(seat ?? viewer) };
    location.hash = link("play", (await post(["games"], wanted).finally(close)).key);
  };
  const opponents = agentOptions((agent) => agent.tactics.includes(rules.tactics));
  if ("moment" in start) opponents.unshift(["", "The same, or else the Champion"]);
  const close = openDialog(
    "Play from here",
    form(
      { class: "stack" },
      submit,
      labelled("Opponent", select(opponents, "moment" in start ? "" : "hard", { name: "opponent" })),
      mayChangeSeat && labelled("You take", select(seats, viewer, { name: "seat" })),
      h("button", { class: "primary" }, "Start"),
    ),
  );
}
