// A position while it is being laid out. It is in the format of a position file, and the server says if it is valid.

import { offer } from "../offer.js";

/** As a position writes them, and as the board draws them. @type {Record<string, string>} */
export const UNKNOWN = { "?": "clan", "?T": "tactic" };

/** What a loaded file may say of the decks and the turn, which no longer holds once the table changes. */
const UNTIL_EDITED = ["clan_deck", "tactic_deck", "buried", "phase", "pending", "last_move", "winner", "ending"];

export class Draft {
  /** @param {Position} position @param {number} seat the player at the near side */
  constructor(position, seat) {
    this.position = position;
    this.seat = seat;
  }

  /** @param {Partial<Rules>} rules */
  static blank({ tactics = false, expert = false } = {}) {
    const stones = [...Array(9)].map(() => ({ sides: [[], []], modes: [], owner: null, first_complete: null }));
    const hands = [[], Array(offer.hand_sizes[tactics ? "tactics" : "base"]).fill("?")];
    return new Draft({ rules: { tactics, expert }, to_move: 0, hands, discard: [], stones }, 0);
  }

  /** A copy with a change. @param {(position: Position, draft: Draft) => unknown} change */
  edited(change) {
    const stale = [...UNTIL_EDITED, ...(this.position.phase === "over" ? ["rounds_played", "points"] : [])];
    const kept = Object.entries(this.position).filter(([key]) => !stale.includes(key));
    const draft = new Draft(/** @type {Position} */ (structuredClone(Object.fromEntries(kept))), this.seat);
    change(draft.position, draft);
    draft.position = structuredClone(draft.position); // the change may have brought in parts of this one
    // Counts that have been given by hand go on following the troops. One that is discarded stays played.
    const { tactics_played: played, joker_played: jokers, discard } = draft.position;
    for (const player of discard.length === this.position.discard.length ? [0, 1] : []) {
      const [before, now] = [this, draft].map((each) => each.troops(player));
      if (played) played[player] = Math.max(played[player] + now.length - before.length, 0);
      if (jokers && now.includes("JOKER") !== before.includes("JOKER")) jokers[player] = now.includes("JOKER");
    }
    // A mode or a ruse that is taken away counted for the player whose troops do not explain their count.
    const suspects = [0, 1].filter((player) => (played?.[player] ?? 0) > this.troops(player).length);
    if (played && suspects.length === 1 && draft.modesAndRuses < this.modesAndRuses) played[suspects[0]]--;
    for (const stone of draft.position.stones) {
      const full = [0, 1].filter((player) => stone.sides[player].length >= sizeOf(stone));
      if (!full.includes(stone.first_complete ?? -1)) stone.first_complete = full[0] ?? null;
    }
    return draft;
  }

  /** What can be seen of it. Which cards came first cannot, nor what a loaded file said of the decks. */
  get looks() {
    const { rules, to_move, hands, discard, stones } = this.position;
    const piles = [...hands, discard, ...stones.flatMap(({ sides, modes }) => [...sides, modes])];
    const owners = stones.map(({ owner }) => owner);
    return JSON.stringify([this.seat, rules, to_move, owners, piles.map((pile) => pile.toSorted())]);
  }

  /** How many have been played. */
  get modesAndRuses() {
    const { stones, discard } = this.position;
    return [...stones.flatMap(({ modes }) => modes), ...discard].filter((card) =>
      /mode|ruse/.test(offer.cards[card].kind),
    ).length;
  }

  /** A stone that is full again after one side was corrected keeps the side that was complete first. @param {Position[]} earlier */
  keepTies(earlier) {
    for (const [index, stone] of this.position.stones.entries()) {
      const sharesSide = (/** @type {typeof stone} */ { sides }) =>
        sides.some((side, player) => `${side}` === `${stone.sides[player]}`);
      const last = earlier.map(({ stones }) => stones[index]).findLast((each) => isFull(each) || !sharesSide(each));
      if (isFull(stone) && last && isFull(last) && sharesSide(last)) stone.first_complete = last.first_complete;
    }
  }

  /** By player. One on the table has been played by its side. */
  jokersPlayed() {
    return this.position.joker_played ?? [0, 1].map((player) => this.troops(player).includes("JOKER"));
  }

  /** @param {number} player */
  troops(player) {
    return this.position.stones
      .flatMap(({ sides }) => sides[player])
      .filter((card) => offer.cards[card].kind === "troop");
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

  toggleTactics() {
    const { rules, hands, discard, stones } = this.position;
    const { base, tactics } = offer.hand_sizes;
    const wasFull = this.unknown("?") + this.unknown("?T") === (rules.tactics ? tactics : base);
    rules.tactics = !rules.tactics;
    this.position.tactics_played = this.position.joker_played = undefined;
    for (const pile of [...hands, discard, ...stones.flatMap(({ sides, modes }) => [...sides, modes])]) {
      pile.splice(0, pile.length, ...pile.filter((card) => card === "?" || offer.cards[card]?.kind === "clan"));
    }
    if (wasFull) this.setUnknown("?", rules.tactics ? tactics : base);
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

/** @param {Position["stones"][0]} stone */
function isFull(stone) {
  return stone.sides.every((side) => side.length >= sizeOf(stone));
}

/** @param {{modes: string[]}} stone */
function sizeOf({ modes }) {
  return Math.max(...["", ...modes].map((mode) => offer.side_sizes[mode]));
}
