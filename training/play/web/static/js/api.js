// Talking to the server.

import { serverIsBack } from "./connection.js";
import { fetchApi } from "./secret.js";
import { visitSignal, whileHere } from "./visit.js";

const GATEWAY_FAULTS = [502, 503]; // a proxy's way to say that the server is gone

/** The server's own words for why it said no. */
export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status = 400) {
    super(message);
    this.status = status;
    this.isOutdated = status === 409;
  }
}

/** @param {(string | number)[]} parts @param {Record<string, any>} query */
function address(parts, query = {}) {
  return `${parts.map(encodeURIComponent).join("/")}?${new URLSearchParams(query)}`;
}

/** @param {(string | number)[]} parts @param {Record<string, any>} [query] */
export function get(parts, query) {
  return whileHere(request(address(parts, query), {}));
}

/** @param {(string | number)[]} parts @param {object} body @param {Record<string, any>} [query] */
export function post(parts, body, query) {
  const headers = { "Content-Type": "application/json" };
  return whileHere(request(address(parts, query), { method: "POST", headers, body: JSON.stringify(body) }));
}

/** @param {string[]} parts @param {File} file @param {number} limit in bytes */
export async function upload(parts, file, limit) {
  if (file.size > limit) throw new Refusal(`${file.name} is larger than the limit of ${limit >> 20} MiB.`);
  const body = await file.arrayBuffer();
  return whileHere(request(address(parts, { name: file.name }), { method: "POST", body }));
}

/**
 * A request that finds no server is sent again once there is one. A move names the version of the game that it is
 * for, so it cannot count twice.
 * @param {string} url @param {RequestInit} options @returns {Promise<any>}
 */
async function request(url, options) {
  const signal = visitSignal();
  const response = await fetchApi(url, options).catch(() => null);
  if (!response || GATEWAY_FAULTS.includes(response.status)) {
    await serverIsBack();
    signal.throwIfAborted();
    return request(url, options);
  }
  if (response.ok) return response.json();
  const fault = "The server has met a fault. Its terminal has the details.";
  throw new Refusal(response.status >= 500 ? fault : (await response.json()).detail, response.status);
}
