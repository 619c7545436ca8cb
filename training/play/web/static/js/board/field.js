// The nine stones, with the cards on both sides of each.

import { h } from "../dom.js";
import { percent } from "../words.js";
import { stonePicture } from "./cards.js";

/** @typedef {import("./pieces.js").Pieces} Pieces */

/** @param {Pieces} pieces */
export function field(pieces) {
  const columns = pieces.scene.stones.map((_, stone) => column(pieces, stone));
  return h("div", { class: "field" }, columns);
}

/** The class that gives a player their colour and their end of the board. @param {Scene} scene @param {number} player */
export function endOf(scene, player) {
  return player === scene.viewer ? "near" : "far";
}

/** @param {Pieces} pieces @param {number} stone */
function column(pieces, stone) {
  const { scene, options } = pieces;
  const { owner, size } = scene.stones[stone];
  const isFresh = options.last?.some((entry) => entry.claimed.includes(stone));
  const isAmiss = options.slips?.some((slip) => slip.stones.includes(stone));
  return h(
    "div",
    {
      class: [
        "column",
        owner !== null && `claimed claimed-${endOf(scene, owner)}`,
        isFresh && "fresh",
        isAmiss && "amiss",
      ],
      style: { "--size": size },
      role: "group",
      "aria-label": `Stone ${stone + 1}${owner === null ? "" : `, claimed by ${scene.names[owner]}`}`,
    },
    side(pieces, stone, 1 - scene.viewer),
    marker(pieces, stone),
    side(pieces, stone, scene.viewer),
  );
}

/** @param {Pieces} pieces @param {number} stone @param {number} player */
function side(pieces, stone, player) {
  const { scene } = pieces;
  /** @type {Place} */
  const place = { zone: "side", player, stone };
  return h(
    "div",
    { class: ["side", endOf(scene, player)], role: "group", "aria-label": scene.names[player] },
    pieces.cards(scene.stones[stone].sides[player], place),
    pieces.ghost(player, stone),
    pieces.target(place),
  );
}

/** @param {Pieces} pieces @param {number} stone */
function marker(pieces, stone) {
  const { modes } = pieces.scene.stones[stone];
  const action = pieces.options.onStone?.(stone);
  const properties = { class: "stone", "data-key": `stone-${stone}` };
  const clicking = action && { type: "button", "aria-label": action.label };
  return h(
    "div",
    { class: ["marker", ...modes.map((mode) => mode.toLowerCase())] },
    h(action ? "button" : "div", { ...properties, ...clicking, onclick: action?.run }, stonePicture(stone)),
    h("div", { class: "modes" }, pieces.cards(modes, { zone: "modes", stone })),
    odds(pieces, stone),
    pieces.target({ zone: "modes", stone }),
  );
}

/** Who is likely to take it. @param {Pieces} pieces @param {number} stone */
function odds({ scene, options }, stone) {
  if (!options.odds || scene.stones[stone].owner !== null) return null;
  const { mine, theirs } = options.odds.stones[stone];
  const [near, far] = options.odds.player === scene.viewer ? [mine, theirs] : [theirs, mine];
  const label = `${scene.names[scene.viewer]} ${percent(near)}, ${scene.names[1 - scene.viewer]} ${percent(far)}`;
  return h(
    "div",
    { class: "odds", role: "img", "aria-label": label, title: label },
    h("span", { class: "far" }, percent(far)),
    h("span", { class: "near" }, percent(near)),
  );
}
