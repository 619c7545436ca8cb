// What a screen tells the board.

/** Somewhere that cards lie. */
interface Place {
  zone: "hand" | "side" | "modes" | "discard" | "deck";
  player?: number;
  stone?: number;
  deck?: string;
}

/** What a click does. */
interface Action {
  run: () => unknown;
  label?: string;
  isSelected?: boolean;
  isDimmed?: boolean;
  isIdle?: boolean | null; // it stays a button, but does nothing now
}

interface BoardOptions {
  onCard?: (card: string, place: Place, index: number) => Action | undefined;
  onPlace?: (place: Place) => Action | undefined; // one that has an action is lit
  onStone?: (stone: number) => Action | undefined;
  last?: Entry[]; // the moves that stand out
  suggestion?: { move: Move; player: number; label: string };
  odds?: Advice;
  slips?: Slip[];
  ready?: () => Promise<unknown>; // a card that is dropped waits for this, and then looks for its place
  hasOneSide?: boolean; // so a card that is dropped anywhere at a stone goes there
}
