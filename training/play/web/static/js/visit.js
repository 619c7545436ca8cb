// The stay on one screen. Leaving ends its listeners, and whatever it was waiting for throws an AbortError.

let visit = new AbortController();

export function beginVisit() {
  visit.abort();
  visit = new AbortController();
}

export function visitSignal() {
  return visit.signal;
}

/** @template T @param {Promise<T>} promise */
export async function whileHere(promise) {
  const { signal } = visit;
  return promise.finally(() => signal.throwIfAborted());
}

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Keyboard shortcuts, by `KeyboardEvent.key`. A held key counts once, unless it changes nothing and so `mayRepeat`.
 * Dialogs and typed fields keep their keys, and a select its digits.
 * @param {Record<string, () => unknown>} keys
 */
export function onKeys(keys, { mayRepeat = false } = {}) {
  const listener = (/** @type {KeyboardEvent} */ event) => {
    const isTaken =
      event.target instanceof Element &&
      event.target.closest(`input[type=number], dialog${/\d/.test(event.key) ? ", select" : ""}`);
    const run = keys[event.key] ?? keys[event.key.toLowerCase()];
    if (!run || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (mayRepeat || !event.repeat) run();
  };
  document.addEventListener("keydown", listener, { signal: visit.signal });
}

/** The address of a screen. @param {(string | number)[]} parts */
export function link(...parts) {
  return `#/${parts.map(encodeURIComponent).join("/")}`;
}
