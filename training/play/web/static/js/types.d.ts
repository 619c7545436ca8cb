// What the server sends. training/play/web/views.py and routes/ make these. Pairs go by player number, and stones count from 0.

interface Rules {
  tactics: boolean;
  expert: boolean;
  rounds: number;
  scoring: string;
}

interface Stone {
  sides: string[][];
  modes: string[];
  owner: number | null;
  size: number;
}

interface Scene {
  rules: Rules;
  viewer: number;
  names: string[];
  hands: string[][]; // a card that lies face down is "clan" or "tactic"
  stones: Stone[];
  clan_deck: number | string;
  tactic_deck: number | string;
  discard: string[];
  tactics_played: number[];
  points: number[];
  round: number;
  to_move: number | null;
  status: string;
}

interface Move {
  text: string;
  words: string;
  card: string | null;
  origin: "hand" | "table" | null;
  target: "stone" | "discard" | "deck" | null;
  stone: number | null;
  deck: string | null;
}

interface Entry {
  number: number;
  round: number;
  player: number;
  text: string;
  move: Move | null;
  drawn: string[];
  claimed: number[];
  outcomes: string[];
  ends_round: boolean;
}

interface Frame extends Entry {
  scene: Scene;
}

interface Progress {
  version: string;
  scene: Scene;
  log: Entry[];
  winner: number | null;
  frames?: Frame[];
}

interface Question {
  prompt: string;
  choices: Move[];
  side: number;
  reasons: Record<string, string>;
}

interface GameView extends Progress {
  question: Question | null;
  can_undo: boolean;
  can_redo: boolean;
  round_end: Frame | null; // the last move, if the next round has been dealt since
}

interface Insight {
  chance: number;
  policy: (Move & { share: number })[];
  guess: Record<string, number>;
}

interface MatchView extends Progress {
  insight: Insight | null;
}

interface Advice {
  player: number;
  adviser: string;
  exact: boolean;
  horizon: string;
  moves: (Move & { chance: number })[];
  stones: { mine: number; theirs: number }[];
}

type Mark = "inaccuracy" | "mistake" | "blunder";
type Badge = Mark | "uncertain";

interface Prospect {
  kind: string;
  total: number;
  ways: number;
  examples: string[][];
  held: string[];
}

interface Side {
  cards: string[];
  prospects: Prospect[];
  is_complete: boolean;
}

interface Reason {
  stone: number;
  effect: string | null;
  proof: string[];
  better: Side[]; // the mover's side first
  played: Side[];
}

interface Decision {
  number: number;
  player: number;
  move: Move;
  better: Move | null;
  choice: Move | null; // of the better move, if that is a ruse
  reasons: Reason[];
  chance: number;
  loss: number;
  error: number;
  badge: Badge | null;
  exact: boolean;
  horizon: string;
}

interface Turn extends Decision {
  moves: Move[];
  at: number; // the one of them that `move` and `better` are about
  is_best: boolean;
}

interface Analysis {
  done: boolean;
  decisions: Decision[];
  tallies: { mean_loss: number | null; marks: Record<Mark, number> }[];
}

interface Replay {
  frames: Frame[];
  is_guarded: boolean;
  is_over: boolean;
  games: number;
  page: number;
  players: string[];
}

interface Summary {
  names: string[];
  rules: Rules;
  moves: number;
  result: string | null;
}

interface SavedFile {
  key: string;
  modified: number;
  problem?: string;
  games: number;
  first: Summary;
  players: string[];
  is_own: boolean;
}

interface Position {
  rules: Partial<Rules>;
  to_move: number;
  hands: string[][];
  discard: string[];
  stones: { sides: string[][]; modes: string[]; owner: number | null; first_complete: number | null }[];
  tactics_played?: number[];
  joker_played?: boolean[];
  rounds_played?: number;
  points?: number[];
  phase?: string;
}

interface Slip {
  words: string;
  stops: boolean;
  stones: number[];
  player: number | null;
}

interface Checked {
  problem?: string;
  scene?: Scene;
  file?: string;
  slips?: Slip[];
  has_hand?: boolean;
  ties?: number[];
}

interface Offer {
  agents: {
    key: string;
    title: string;
    about: string;
    tactics: boolean[];
    is_level: boolean;
    can_judge: boolean;
    rules: Rules | null;
  }[];
  cards: Record<string, { title: string; kind: string; copies: number; brief?: string; details?: string }>;
  hand_sizes: { base: number; tactics: number };
  side_sizes: Record<string, number>; // by the mode on the stone, or ""
  max_rounds: number;
  max_upload: number;
}
