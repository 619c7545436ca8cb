// The server's secret comes in the address once, and is then kept for this page alone.

const KEPT = `secret ${location.pathname}`; // behind a proxy, several servers share one origin

/** Paths are relative, so that the page works under any other. @param {string} path @param {RequestInit} options */
export function fetchApi(path, options = {}, token = localStorage.getItem(KEPT) ?? "") {
  return fetch(`api/${path}`, { ...options, headers: { ...options.headers, "X-Schotten-Token": token } });
}

/** The address may hold a ticket in its place. A wrong one leaves what was kept. */
export async function takeSecret() {
  const token = new URLSearchParams(location.search).get("token");
  if (token === null) return;
  const response = await fetchApi("secret", { method: "POST" }, token).catch(() => null);
  if (response?.ok) localStorage.setItem(KEPT, (await response.json()).secret);
  if (response) history.replaceState(history.state, "", location.pathname + location.hash);
}
