// Building elements. Text always goes in as text, so no name from a record can become markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, any>} Properties */

/**
 * `class` may be a list with gaps, `style` holds CSS properties, and `onclick` and the like are listeners.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Properties} properties @param {(Child | Child[])[]} children
 */
export function h(tag, properties = {}, ...children) {
  return fill(document.createElement(tag), properties, children);
}

/** @param {string} tag @param {Properties} properties @param {(Child | Child[])[]} children */
export function svg(tag, properties = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
}

/** @param {string} label @param {() => unknown} run @param {Properties} properties */
export function button(label, run, properties = {}) {
  return h("button", { type: "button", "data-focus": label, onclick: run, ...properties }, label);
}

/** A listener that lets the second click of a double click go by. @param {() => unknown} run */
export function once(run) {
  return (/** @type {MouseEvent} */ event) => event.detail < 2 && run();
}

/**
 * Replace an element's contents. The focus stays on whatever has the same `data-focus`.
 * @param {Element} parent @param {(Child | Child[])[]} children
 */
export function redraw(parent, ...children) {
  const focused = parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-focus");
  parent.replaceChildren(...nodes(children));
  if (focused) focusOn(parent, `[data-focus="${CSS.escape(focused)}"]`);
}

/** @param {ParentNode} parent @param {string} selector */
export function focusOn(parent, selector) {
  /** @type {HTMLElement | null} */ (parent.querySelector(selector))?.focus({ preventScroll: true });
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @template {HTMLElement | SVGElement} E @param {E} element @param {Properties} properties @param {(Child | Child[])[]} children */
function fill(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (value === false || value === null || value === undefined) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const key in value) element.style.setProperty(key, value[key]);
    else element.setAttribute(name, [value].flat().filter(isShown).join(" "));
  }
  element.append(...nodes(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
function nodes(children) {
  const shown = children.flat().filter(isShown);
  return shown.map((child) => (child instanceof Node ? child : String(child)));
}

/** @param {unknown} value */
function isShown(value) {
  return value !== false && value !== null && value !== undefined;
}
