// The winning chance through a game, for the player at the near side.

import { endOf } from "../board/field.js";
import { h } from "../dom.js";
import { MARK_SIGNS } from "../words.js";

const [WIDTH, HEIGHT, MARGIN] = [320, 84, 9];

/**
 * The two lines differ, since each player judges by the cards that they can see.
 * @param {Decision[]} decisions @param {Frame[]} frames @param {number} at
 * @param {(move: number) => unknown} go
 */
export function chanceGraph(decisions, frames, at, go) {
  const [{ scene }, span] = [frames[at], Math.max(frames.length - 1, 1)];
  const x = (/** @type {number} */ move) => MARGIN + ((WIDTH - 2 * MARGIN) * move) / span;
  const y = (/** @type {number} */ chance, /** @type {number} */ player) =>
    MARGIN + (HEIGHT - 2 * MARGIN) * (player === scene.viewer ? 1 - chance : chance);

  const lines = [1 - scene.viewer, scene.viewer].flatMap((player) => {
    const own = decisions.filter((each) => each.player === player);
    const points = own.map(({ number, chance }) => `${x(number)},${y(chance, player)}`);
    if (!own.length) return [];
    const floor = [own[own.length - 1], own[0]].map(({ number }) => `${x(number)},${HEIGHT / 2}`);
    return [
      player === scene.viewer && h("polygon", { class: "area", points: [...points, ...floor] }),
      h("polyline", { class: ["curve", endOf(scene, player)], points }),
    ];
  });
  const marks = decisions.map(({ number, player, chance, loss, badge: mark }) => {
    const place = `translate(${x(number)} ${y(chance - loss, player)})`;
    const stem = h("line", { y2: y(chance, player) - y(chance - loss, player) });
    const sign = mark && h("text", {}, MARK_SIGNS[mark]);
    return mark && h("g", { class: ["mark", mark], transform: place }, stem, h("circle", { r: 6.5 }), sign);
  });
  const onclick = (/** @type {MouseEvent} */ event) => {
    const { left, width } = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
    go(Math.round(((((event.clientX - left) / width) * WIDTH - MARGIN) * span) / (WIDTH - 2 * MARGIN)));
  };
  const label = `The winning chance of ${scene.names[scene.viewer]}. Each move’s verdict gives its player’s.`;
  const rounds = frames.filter((frame) => frame.ends_round).map(({ number }) => x(number + 0.5));
  return h(
    "svg",
    { class: "graph", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label, onclick },
    h("line", { class: "even", x2: WIDTH, y1: HEIGHT / 2, y2: HEIGHT / 2 }),
    h("text", { class: "end", x: 6, y: 13 }, `${scene.names[scene.viewer]} ahead`),
    h("text", { class: "end", x: 6, y: HEIGHT - 6 }, `${scene.names[1 - scene.viewer]} ahead`),
    rounds.map((at) => h("line", { class: "round", x1: at, x2: at, y2: HEIGHT })),
    h("line", { class: "now", x1: x(at), x2: x(at), y2: HEIGHT }),
    lines,
    marks,
  );
}
