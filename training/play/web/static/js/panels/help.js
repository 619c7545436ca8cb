// How to play, for someone who has never seen the game.

import { cardPicture } from "../board/cards.js";
import { h } from "../dom.js";
import { offer } from "../offer.js";
import { openDialog } from "./dialog.js";

const STEPS = [
  ["Fight for nine stones.", "Win three side by side, or any five, and the game is yours."],
  ["The pack has 54 cards:", "1 to 9 in each of six colours, one of each. You hold six."],
  ["Play a card, then draw one.", "Click or drag a card to your side of a stone. Each side holds three."],
  ["The stronger formation takes the stone.", "Between two of a kind the higher total wins, then the first complete."],
  [
    "You need not always wait.",
    "A full side takes its stone as soon as the table proves that the other side can never beat it. Claims are made for you.",
  ],
  ["With no room left, you pass.", "Two passes in a row that claim nothing end the game, and more stones win it."],
];
const FORMATIONS = [
  ["Colour run", "R7 R8 R9"],
  ["Same value", "G5 B5 Y5"],
  ["Same colour", "P1 P4 P8"],
  ["Run", "B4 N5 G6"],
  ["Sum", "Y2 R4 B9"],
];
const KEYS = [
  ["← →", "go from card to card, or through a review"],
  ["Enter", "picks a card up, or plays it"],
  ["1 to 9", "play it on that stone"],
  ["Esc", "puts it back"],
  ["H, U, R", "hint, undo, redo"],
  ["P", "plays or pauses, while you watch"],
];
const OPTIONS = [
  ["Expert claims.", "Your stones are claimed at the start of your next turn, so your opponent always gets a reply."],
  [
    "Several rounds.",
    "All are played, you take turns to open, and the most points win. A round gives each player a point for each stone held. With “Five for a win”, its winner gets five instead.",
  ],
];
const TACTICS =
  "You hold seven cards, and draw from either deck. A turn plays one card of either kind. You cannot play a tactic card while you have played more of them than your opponent. A troop goes on your side, like a clan card. A mode goes on a stone, and changes its rules. A ruse acts once, and is discarded.";

export function showHelp() {
  const [steps, options] = [STEPS, OPTIONS].map((points) =>
    points.map(([lead, rest]) => h("li", {}, h("b", {}, lead), ` ${rest}`)),
  );
  const formations = FORMATIONS.map(([name, cards]) => {
    const pictures = cards.split(" ").map((card) => cardPicture(card));
    return h("li", {}, h("div", { class: "fan", role: "img", "aria-label": cards }, pictures), name);
  });
  const tactics = Object.entries(offer.cards).map(
    ([card, { title, kind, details }]) =>
      details && h("li", {}, cardPicture(card), h("p", {}, h("b", {}, `${title}, a ${kind}`), details)),
  );
  const keys = KEYS.map(([key, effect]) => h("li", {}, h("kbd", {}, key), ` ${effect}`));
  openDialog(
    "How to play",
    h(
      "div",
      { class: "help" },
      h("ol", {}, steps),
      h("h3", {}, "Formations, strongest first"),
      h("ol", { class: "formations" }, formations),
      h("p", {}, "The cards may be played in any order. A run does not wrap round: 9 and 1 do not join."),
      h("h3", {}, "Tactic cards, if you play with them"),
      h("p", {}, TACTICS),
      h("ul", { class: "tactics" }, tactics),
      h("h3", {}, "Other options"),
      h("ul", { class: "keys" }, options),
      h("h3", {}, "Keyboard"),
      h("ul", { class: "keys" }, keys),
      h("p", { class: "aside" }, "Schotten Totten is by Reiner Knizia. This program is unofficial."),
    ),
  );
}
