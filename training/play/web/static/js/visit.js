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

/** Keyboard shortcuts, by `KeyboardEvent.key`. Fields and dialogs keep their own keys. @param {Record<string, () => unknown>} keys */
export function onKeys(keys) {
  const listener = (/** @type {KeyboardEvent} */ event) => {
    const isTaken =
      event.target instanceof Element && event.target.closest("input:not([type=checkbox]), select, dialog");
    const run = keys[event.key] ?? keys[event.key.toLowerCase()];
    if (!run || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    run();
  };
  document.addEventListener("keydown", listener, { signal: visit.signal });
}

/** The address of a screen. @param {(string | number)[]} parts */
export function link(...parts) {
  return `#/${parts.map(encodeURIComponent).join("/")}`;
}
