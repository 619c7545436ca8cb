// The parts of forms.

import { h } from "../dom.js";
import { offer } from "../offer.js";

/** @typedef {Offer["agents"][0]} Agent */

export const USUAL_JUDGE = "hard";

/** @param {string} label @param {View} control */
export function labelled(label, control) {
  return h("label", { class: "field-row", key: label }, h("span", {}, label), control);
}

/** @param {string} label @param {Properties} properties @param {string} [about] */
export function checkbox(label, properties, about) {
  const box = h("input", { type: "checkbox", ...properties });
  return h("label", { class: "check", key: label }, box, h("span", {}, label, about && h("small", {}, about)));
}

/** A choice that is not on offer gives way to the first. @param {[string | number, string][]} options @param {string | number | null | undefined} chosen @param {Properties} properties */
export function select(options, chosen, { choose, ...properties }) {
  const value = String((options.find(([each]) => String(each) === String(chosen)) ?? options[0])?.[0]);
  const onchange = choose && ((/** @type {any} */ event) => choose(event.target.value));
  const choices = options.map(([each, label]) => h("option", { key: each, value: each }, label));
  return h("select", { value, onchange, ...properties }, choices);
}

/** @param {(agent: Agent) => boolean} fits @returns {[string, string][]} */
export function agentOptions(fits) {
  return offer.agents.filter(fits).map(({ key, title, is_level }) => [key, is_level ? `${title} (${key})` : title]);
}

/** The networks that can judge a game. @param {boolean} tactics */
function judges(tactics) {
  return agentOptions((agent) => agent.can_judge && agent.tactics.includes(tactics));
}

/** The one that is wanted, unless it is not on offer for this game. @param {boolean} tactics @param {string} [wanted] */
export function offeredJudge(tactics, wanted) {
  return judges(tactics).find(([key]) => key === wanted)?.[0] ?? USUAL_JUDGE;
}

/** @param {string} judge */
export function judgedBy(judge) {
  const { title } = offer.agents.find((agent) => agent.key === judge) ?? {};
  return h("p", { class: "judge aside" }, `Judged by ${title}.`);
}

/** @param {boolean} tactics @param {string} chosen @param {(key: string) => unknown} choose */
export function judgeField(tactics, chosen, choose) {
  return judges(tactics).length > 1 && labelled("Judge", select(judges(tactics), chosen, { choose }));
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
    checkbox("Tactic cards", { name: "tactics", checked: Boolean(chosen.tactics) }, "Ten cards that bend the rules."),
    checkbox("Expert claims", { name: "expert", checked: Boolean(chosen.expert) }, "Stones are claimed a turn later."),
    labelled("Rounds", h("input", { ...rounds, value: String(chosen.rounds ?? 1) })),
    labelled("Scoring", select(scorings, chosen.scoring, { name: "scoring" })),
  ];
}

/** @param {Record<string, string>} chosen what a form with `rulesFields` holds @returns {Rules} */
export function rulesIn({ tactics, expert, rounds, scoring }) {
  return { tactics: Boolean(tactics), expert: Boolean(expert), rounds: Number(rounds), scoring };
}

/** @param {HTMLFormElement} element */
export function valuesOf(element) {
  return /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(element)));
}

/** @param {Properties} properties @param {(chosen: Record<string, string>) => Promise<unknown>} submit @param {Child[]} children */
export function form(properties, submit, ...children) {
  const onsubmit = (/** @type {any} */ event) => {
    event.preventDefault();
    return working(event.target, () => submit(valuesOf(event.target)));
  };
  return h("form", { ...properties, onsubmit }, children);
}

/** @param {string} label @param {(file: File) => Promise<unknown>} take */
export function fileButton(label, take) {
  const onchange = (/** @type {any} */ { target }) => {
    const [file] = target.files;
    target.value = ""; // so that the same file may be chosen again
    return file && working(target.parentElement, () => take(file));
  };
  return h("label", { class: "button" }, label, h("input", { type: "file", class: "unseen", onchange }));
}

/** The element shows that it is busy, and starts nothing else meanwhile. @param {Element} element @param {() => Promise<unknown>} work */
export async function working(element, work) {
  if (element.ariaBusy) return;
  element.ariaBusy = "true";
  await work().finally(() => element.removeAttribute("aria-busy"));
}
