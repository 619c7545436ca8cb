// Describing elements, and bringing the page in line with a description. An element that is described again stays
// the same element, so it keeps its focus and a click that has begun on it. Text always goes in as text, so no name
// from a record can become markup.

/** They are set as properties, since the attribute is only the field's first value. */
const LIVE = ["value", "checked"];
const SVG = "http://www.w3.org/2000/svg";
export const DRAG_PIXELS = 7;

/** What each element was last drawn from. @type {WeakMap<Node, View>} */
const drawn = new WeakMap();

/**
 * `class` may be a list with gaps, `style` holds CSS properties, and `onclick` and the like are listeners. Among
 * elements of one tag, one is known by its `key`, or else by its first class, and then by its order.
 * @param {string} tag @param {Properties} properties @param {Child[]} children @returns {View}
 */
export function h(tag, { key, ...properties } = {}, ...children) {
  const name = key ?? [properties.class].flat()[0];
  if (properties.style) properties.style = Object.entries(properties.style).map((pair) => `${pair.join(":")};`);
  for (const [property, value] of Object.entries(properties)) {
    if (Array.isArray(value)) properties[property] = value.filter(isShown).join(" ");
  }
  return { tag, key: `${tag} ${name}`, properties, children: listed(children) };
}

/** A disabled one does nothing, but keeps the focus. @param {Child} label @param {(event: MouseEvent) => unknown} run @param {Properties} properties */
export function button(label, run, { disabled, ...properties } = {}) {
  const state = { "aria-disabled": Boolean(disabled), onclick: !disabled && run };
  return h("button", { type: "button", key: typeof label === "string" ? label : null, ...state, ...properties }, label);
}

/** @type {string | null} */
let lastClicked = null;

/** A listener that lets the second click of a double click go by, unless it `isRepeatable` and got the first too. @param {() => unknown} run */
export function once(run, isRepeatable = false) {
  return (/** @type {MouseEvent} */ event) => {
    const { ariaLabel, textContent } = /** @type {Element} */ (event.currentTarget);
    const name = ariaLabel ?? textContent;
    if (event.detail > 1 && !(isRepeatable && name === lastClicked)) return;
    lastClicked = name;
    run();
  };
}

/** Make these an element's contents, changing only what differs. @param {Element} parent @param {Child[]} children */
export function render(parent, ...children) {
  const spare = Map.groupBy(parent.childNodes, (node) => drawn.get(node)?.key ?? node.nodeName);
  const nodes = listed(children).map((child) =>
    typeof child === "string"
      ? withText(spare.get("#text")?.shift() ?? new Text(), child)
      : update(/** @type {HTMLElement} */ (spare.get(child.key)?.shift() ?? create(child.tag, parent)), child),
  );
  for (const node of [...spare.values()].flat()) node.remove();
  for (const [index, node] of nodes.entries()) {
    if (parent.childNodes[index] !== node) parent.insertBefore(node, parent.childNodes[index] ?? null);
  }
}

/** A control that moves from under a pointer at rest still gets its click. */
export function holdClicks() {
  addEventListener("pointerdown", (down) => {
    const control = down.target instanceof Element && down.target.closest("button, a");
    if (!control || down.pointerType !== "mouse") return;
    control.setPointerCapture(down.pointerId);
    /** @type {HTMLElement} */ (control).onpointermove = (now) => {
      if (distance(down, now) >= DRAG_PIXELS) control.releasePointerCapture(now.pointerId);
    };
  });
}

/** @param {PointerEvent} one @param {PointerEvent} other */
export function distance(one, other) {
  return Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
}

/** @param {string} selector @returns {HTMLElement | null} */
export function find(selector) {
  return document.querySelector(selector);
}

/** @param {string} selector */
export function focusOn(selector) {
  find(selector)?.focus({ preventScroll: true });
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Have the browser save a file. @param {string} name @param {string} text */
export function download(name, text) {
  const href = `data:application/json,${encodeURIComponent(text)}`;
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** @param {string} tag @param {Element} parent */
function create(tag, parent) {
  return tag === "svg" || parent instanceof SVGElement
    ? document.createElementNS(SVG, tag)
    : document.createElement(tag);
}

/** @param {Node} node @param {string} text */
function withText(node, text) {
  if (node.nodeValue !== text) node.nodeValue = text;
  return node;
}

/** @param {HTMLElement} element @param {View} view */
function update(element, view) {
  const before = drawn.get(element);
  if (before === view) return element;
  drawn.set(element, view);
  render(element, view.children); // first, since a select's value names one of its options
  for (const name of Object.keys({ ...before?.properties, ...view.properties })) {
    const value = view.properties[name];
    if (value === before?.properties[name]) continue;
    if (name.startsWith("on") || LIVE.includes(name)) Object.assign(element, { [name]: isShown(value) ? value : null });
    else if (name === "style") element.style.cssText = value ?? "";
    else if (isShown(value)) element.setAttribute(name, value);
    else element.removeAttribute(name);
  }
  return element;
}

/** @param {Child[]} children @returns {(View | string)[]} */
function listed(children) {
  const shown = /** @type {(View | string | number)[]} */ (
    /** @type {any[]} */ (children).flat(Infinity).filter(isShown)
  );
  return shown.map((child) => (typeof child === "object" ? child : String(child)));
}

/** @param {unknown} value */
function isShown(value) {
  return value !== false && value !== null && value !== undefined;
}
