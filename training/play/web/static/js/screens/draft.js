// A position while it is being laid out. It is in the format of a position file, and the server says if it is valid.

import { offer } from "../offer.js";

/** As a position writes them, and as the board draws them. @type {Record<string, string>} */
export const UNKNOWN = { "?": "clan", "?T": "tactic" };

export class Draft {
  /** @param {Position} position @param {number} seat the player at the near side */
  constructor(position, seat) {
    this.position = position;
    this.seat = seat;
  }

  static blank() {
    const stones = [...Array(9)].map(() => ({ sides: [[], []], modes: [], owner: null, first_complete: null }));
    const hands = [[], Array(offer.hand_sizes.base).fill("?")];
    return new Draft({ rules: {}, to_move: 0, hands, discard: [], stones }, 0);
  }

  /** The last one in this browser. */
  static kept() {
    const kept = JSON.parse(localStorage.getItem("set-up") ?? "null");
    return kept ? new Draft(kept.position, kept.seat) : Draft.blank();
  }

  keep() {
    localStorage.setItem("set-up", JSON.stringify(this));
  }

  /** A loaded file may say more, such as the order of the decks. That no longer holds once the table changes. @param {(position: Position) => unknown} change */
  edit(change) {
    const { rules, to_move, hands, discard, stones, tactics_played, rounds_played, points } = this.position;
    this.position = { rules, to_move, hands, discard, stones, tactics_played, rounds_played, points };
    change(this.position);
    for (const stone of stones) {
      const full = [0, 1].filter((player) => stone.sides[player].length >= sizeOf(stone));
      if (!full.includes(stone.first_complete ?? -1)) stone.first_complete = full[0] ?? null;
    }
  }

  /** @param {Place} place @returns {string[]} */
  pile({ zone, player = 0, stone = 0 }) {
    const { hands, stones, discard } = this.position;
    return { hand: hands[player], side: stones[stone].sides[player], modes: stones[stone].modes, discard, deck: [] }[
      zone
    ];
  }

  /** Whether to light a place for this card. @param {string} card @param {Place} place */
  takes(card, place) {
    const kind = offer.cards[card]?.kind;
    if (place.zone === "modes") return kind === "mode";
    if (place.zone !== "side") return place.zone === "hand" || (place.zone === "discard" && Boolean(kind));
    return (
      (kind === "clan" || kind === "troop") && this.pile(place).length < sizeOf(this.position.stones[place.stone ?? 0])
    );
  }

  /** How many of a card are not laid out. @param {string} card */
  spare(card) {
    const { hands, discard, stones } = this.position;
    const laid = [hands, discard, stones.map(({ sides, modes }) => [sides, modes])].flat(4);
    return offer.cards[card].copies - laid.filter((each) => each === card).length;
  }

  removeTacticCards() {
    const { hands, discard, stones } = this.position;
    for (const pile of [...hands, discard, ...stones.flatMap(({ sides, modes }) => [...sides, modes])]) {
      pile.splice(0, pile.length, ...pile.filter((card) => card === "?" || offer.cards[card]?.kind === "clan"));
    }
  }

  /** Of the far hand. @param {string} mark */
  unknown(mark) {
    return this.position.hands[1 - this.seat].filter((card) => card === mark).length;
  }

  /** @param {string} mark @param {number} count */
  setUnknown(mark, count) {
    const [{ hands }, far] = [this.position, 1 - this.seat];
    hands[far] = [...hands[far].filter((card) => card !== mark), ...Array(count).fill(mark)];
  }

  /** @param {Scene | undefined} checked the server's view of it, for what follows from the rules @returns {Scene} */
  scene(checked) {
    const { rules, to_move, hands, discard, stones, tactics_played, points } = this.position;
    return {
      rules: { tactics: false, expert: false, rounds: 1, scoring: "stones", ...rules },
      viewer: this.seat,
      names: [0, 1].map((player) => (player === this.seat ? "You" : "Opponent")),
      hands: hands.map((hand) => hand.map((card) => UNKNOWN[card] ?? card)),
      stones: stones.map((stone) => ({ ...stone, size: sizeOf(stone) })),
      clan_deck: checked?.clan_deck ?? "?",
      tactic_deck: checked?.tactic_deck ?? "?",
      discard,
      tactics_played: tactics_played ?? checked?.tactics_played ?? [0, 0],
      points: points ?? [0, 0],
      round: checked?.round ?? 1,
      to_move,
      status: "",
    };
  }
}

/** @param {{modes: string[]}} stone */
function sizeOf({ modes }) {
  return Math.max(...["", ...modes].map((mode) => offer.side_sizes[mode]));
}
