// Starting a game from a moment of a saved one, or from a position.

import { post } from "../api.js";
import { h } from "../dom.js";
import { link } from "../visit.js";
import { openDialog } from "./dialog.js";
import { agentSelect, form, labelled, select } from "./fields.js";

/** @param {object} start the request's `moment` or `position` @param {Scene} scene @param {boolean} mayChangeSeat */
export function askToPlayOn(start, { rules, viewer }, mayChangeSeat) {
  /** @type {[number, string][]} */
  const seats = [
    [viewer, "The near side"],
    [1 - viewer, "The far side"],
  ];
  const submit = async (/** @type {Record<string, string>} */ { opponent, seat }) => {
    const { key } = await post(["games"], { ...start, opponent, seat: Number(seat ?? viewer) }).finally(close);
    location.hash = link("play", key);
  };
  const opponents = agentSelect("opponent", (agent) => agent.tactics.includes(rules.tactics), "hard");
  const close = openDialog(
    "Play from here",
    form(
      { class: "stack" },
      submit,
      labelled("Opponent", opponents),
      mayChangeSeat && labelled("You take", select("seat", seats, viewer)),
      h("button", { class: "primary" }, "Start"),
    ),
  );
}
