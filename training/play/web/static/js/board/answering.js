// Turning the server's list of legal moves into cards that can be picked and places that are lit.

/**
 * With no question yet, a card of the hand may be picked up, and no place is lit.
 * @param {Question | null} question @param {number} seat @param {string | null} selected
 * @param {(card: string | null) => unknown} select @param {(move: Move) => unknown} play
 * @returns {BoardOptions}
 */
export function answering(question, seat, selected, select, play) {
  return {
    hasOneSide: true,
    onCard(card, { zone, player }) {
      const isInHand = zone === "hand" && player === seat;
      // While a card from the table is up, a click on another must reach the lit place beneath it.
      const isOnTable = zone === "side" && player === question?.side && (selected ?? card) === card;
      const origin = isInHand ? "hand" : isOnTable && "table";
      const isOffered = question?.choices.some((move) => move.card === card && move.origin === origin);
      if (!isInHand && !isOffered) return;
      const isDimmed = isInHand && card in (question?.reasons ?? {});
      const isIdle = question && !isOffered && !isDimmed; // as when a deck is to be chosen
      return { isSelected: card === selected, isDimmed, isIdle, run: () => select(card === selected ? null : card) };
    },
    onPlace(place) {
      const move = question?.choices.find((each) => each.card === selected && leadsTo(each, place, seat));
      return move ? { label: move.words, run: () => play(move) } : undefined;
    },
  };
}

/** @param {Move} move @param {Place} place @param {number} seat */
function leadsTo(move, { zone, player, stone, deck }, seat) {
  if (zone === "side") return player === seat && move.stone === stone;
  return move.target === zone && move.deck === (deck ?? null);
}
