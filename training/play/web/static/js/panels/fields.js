// The parts of forms.

import { h } from "../dom.js";
import { offer } from "../offer.js";

/** @param {string} label @param {HTMLElement} control */
export function labelled(label, control) {
  return h("label", { class: "field-row" }, h("span", {}, label), control);
}

/** @param {string} label @param {Record<string, any>} properties @param {string} [about] */
export function checkbox(label, properties, about) {
  const box = h("input", { type: "checkbox", "data-focus": label, ...properties });
  return h("label", { class: "check" }, box, h("span", {}, label, about && h("small", {}, about)));
}

/** @param {string} name @param {[string | number, string][]} options @param {string | number | null} chosen @param {Record<string, any>} [properties] */
export function select(name, options, chosen, properties) {
  const choices = options.map(([value, label]) => h("option", { value, selected: value === chosen }, label));
  return h("select", { name, "data-focus": name, ...properties }, choices);
}

/** @param {string} name @param {(agent: Offer["agents"][0]) => boolean} fits @param {string} chosen @param {Record<string, any>} [properties] */
export function agentSelect(name, fits, chosen, properties) {
  /** @type {[string, string][]} */
  const options = offer.agents
    .filter(fits)
    .map(({ key, title, is_level }) => [key, is_level ? `${title} (${key})` : title]);
  return select(name, options, chosen, properties);
}

/** The networks that can judge a game. @param {boolean} tactics @param {string} chosen @param {(key: string) => unknown} choose */
export function judgeField(tactics, chosen, choose) {
  const fits = (/** @type {Offer["agents"][0]} */ agent) => agent.can_judge && agent.tactics.includes(tactics);
  const field = agentSelect("judge", fits, chosen, { onchange: () => choose(field.value) });
  return field.length > 1 && labelled("Judge", field);
}

/** @param {Record<string, string>} chosen */
export function rulesFields(chosen) {
  const rounds = { type: "number", name: "rounds", min: 1, max: offer.max_rounds, required: true };
  /** @type {[string, string][]} */
  const scorings = [
    ["stones", "A point a stone"],
    ["publisher", "Five for a win"],
  ];
  return [
    checkbox("Tactic cards", { name: "tactics", checked: "tactics" in chosen }, "Ten cards that bend the rules."),
    checkbox("Expert claims", { name: "expert", checked: "expert" in chosen }, "Stones are claimed a turn later."),
    labelled("Rounds", h("input", { ...rounds, value: chosen.rounds ?? 1 })),
    labelled("Scoring", select("scoring", scorings, chosen.scoring)),
  ];
}

/** Set a form's `rulesFields` to what an agent was trained for, if it is a user's. @param {HTMLElement} form @param {string} key */
export function takeRulesOf(form, key) {
  const rules = offer.agents.find((agent) => agent.key === key)?.rules;
  for (const [name, value] of Object.entries(rules ?? {})) {
    const field = form.querySelector(`[name=${name}]`);
    if (field) Object.assign(field, typeof value === "boolean" ? { checked: value } : { value });
  }
}

/** @param {Record<string, string>} chosen what a form with `rulesFields` holds @returns {Rules} */
export function rulesIn(chosen) {
  const { rounds, scoring } = chosen;
  return { tactics: "tactics" in chosen, expert: "expert" in chosen, rounds: Number(rounds), scoring };
}

/**
 * While `submit` is at work, the form cannot be sent again.
 * @param {Record<string, any>} properties @param {(chosen: Record<string, string>) => Promise<unknown>} submit
 * @param {(import("../dom.js").Child | import("../dom.js").Child[])[]} children
 */
export function form(properties, submit, ...children) {
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    const chosen = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(element)));
    await submit(chosen).finally(() => element.removeAttribute("aria-busy"));
  };
  const element = h("form", { ...properties, onsubmit }, ...children);
  return element;
}

/** @param {string} label @param {(file: File) => Promise<unknown>} take */
export function fileButton(label, take) {
  const onchange = async () => {
    const [file] = input.files ?? [];
    input.value = ""; // so that the same file may be chosen again
    element.ariaBusy = "true";
    await take(file).finally(() => element.removeAttribute("aria-busy"));
  };
  const input = h("input", { type: "file", class: "unseen", "data-focus": label, onchange });
  const element = h("label", { class: "button" }, label, input);
  return element;
}
