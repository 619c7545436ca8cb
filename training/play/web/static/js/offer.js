// What the server offers: its agents, the cards and its limits.

import { get } from "./api.js";

export const offer = /** @type {Offer} */ ({});

export async function refreshOffer() {
  Object.assign(offer, await get(["offer"]));
}
