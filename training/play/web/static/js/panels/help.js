// How to play, for someone who has never seen the game.

import { cardPicture } from "../board/cards.js";
import { h } from "../dom.js";
import { offer } from "../offer.js";
import { openDialog } from "./dialog.js";

const STEPS = [
  ["Fight for nine stones.", "Win three side by side, or any five, and the game is yours."],
  ["Play a card, then draw one.", "Click or drag a card to your side of a stone. Each side holds three."],
  ["The stronger formation takes the stone.", "Between two of a kind the higher total wins, then the first complete."],
  [
    "You need not always wait.",
    "A full side takes its stone as soon as the table proves that the other side can never beat it. Claims are made for you.",
  ],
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
  ["H, U", "hint, undo"],
];

export function showHelp() {
  const steps = STEPS.map(([lead, rest]) => h("li", {}, h("b", {}, lead), ` ${rest}`));
  const formations = FORMATIONS.map(([name, cards]) => {
    const pictures = cards.split(" ").map((card) => cardPicture(card));
    return h("li", {}, h("div", { class: "fan", role: "img", "aria-label": cards }, pictures), name);
  });
  const tactics = Object.entries(offer.cards ?? {}).map(
    ([card, { title, details }]) => details && h("li", {}, cardPicture(card), h("p", {}, h("b", {}, title), details)),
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
      h("h3", {}, "Tactic cards, if you play with them"),
      h("p", {}, "You draw from either deck, and may never be more than one tactic card ahead of your opponent."),
      h("ul", { class: "tactics" }, tactics),
      h("h3", {}, "Keyboard"),
      h("ul", { class: "keys" }, keys),
      h("p", { class: "aside" }, "Schotten Totten is by Reiner Knizia. This program is unofficial."),
    ),
  );
}
