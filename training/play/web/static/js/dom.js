// Building elements. Text always goes in as text, so no name from a record can become markup.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, any>} Properties */

/** The elements that were given a listener. @type {WeakSet<Node>} */
const listening = new WeakSet();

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
  keepingFocus(parent, () => parent.replaceChildren(...nodes(children)));
}

/**
 * As `redraw`, but whatever looks the same and has no listener stays, so the browser need not lay it out again.
 * The children are only a pattern: do not keep them.
 * @param {Element} parent @param {Child[]} children
 */
export function patch(parent, ...children) {
  keepingFocus(parent, () => morph(parent, nodes(children)));
}

/** @param {ParentNode} parent @param {string} selector */
export function focusOn(parent, selector) {
  /** @type {HTMLElement | null} */ (parent.querySelector(selector))?.focus({ preventScroll: true });
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Element} parent @param {() => void} change */
function keepingFocus(parent, change) {
  const focused = parent.contains(document.activeElement) && document.activeElement?.getAttribute("data-focus");
  change();
  if (focused) focusOn(parent, `[data-focus="${CSS.escape(focused)}"]`);
}

/** @param {Node} parent @param {Node[]} wanted */
function morph(parent, wanted) {
  const present = [...parent.childNodes];
  for (const spare of present.slice(wanted.length)) spare.remove();
  wanted.forEach((node, index) => {
    const old = present[index];
    if (!old) parent.appendChild(node);
    else if (listening.has(old) || listening.has(node) || !old.cloneNode().isEqualNode(node.cloneNode()))
      old.replaceWith(node);
    else morph(old, [...node.childNodes]);
  });
}

/** @template {HTMLElement | SVGElement} E @param {E} element @param {Properties} properties @param {(Child | Child[])[]} children */
function fill(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (value === false || value === null || value === undefined) continue;
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), value);
      listening.add(element);
    } else if (name === "style") for (const key in value) element.style.setProperty(key, value[key]);
    else element.setAttribute(name, [value].flat().filter(isShown).join(" "));
  }
  element.append(...nodes(children));
  return element;
}

/** @param {(Child | Child[])[]} children */
function nodes(children) {
  const shown = children.flat().filter(isShown);
  return shown.map((child) => (child instanceof Node ? child : new Text(String(child))));
}

/** @param {unknown} value */
function isShown(value) {
  return value !== false && value !== null && value !== undefined;
}
