// A bot in JavaScript, for Node.js:
//
//     schotten eval "exec:node examples/bot.mjs" --vs random
//
// It puts a card beside others of its value or colour, and otherwise starts a new stone with a high one.

import { createInterface } from "node:readline";

const colour = (card) => card[0];
const value = (card) => Number(card[1]);

function appeal(move, position) {
  const play = /^([A-Z][1-9])@([1-9])$/.exec(move);
  if (!play) return -1; // a pass, or a move of the tactic game
  const [, card, stone] = play;
  const side = position.stones[stone - 1].sides[position.to_move];
  if (side.length === 0) return value(card) / 10;
  if (side.every((other) => value(other) === value(card))) return 3;
  if (side.every((other) => colour(other) === colour(card))) {
    return side.every((other) => Math.abs(value(other) - value(card)) <= 2) ? 4 : 0.5;
  }
  return -side.length / 10 - value(card) / 100;
}

for await (const line of createInterface({ input: process.stdin })) {
  const { version, position, legal_moves: moves } = JSON.parse(line);
  if (version !== 1) throw new Error(`This bot knows version 1 of the protocol, not ${version}.`);
  console.log(moves.reduce((best, move) => (appeal(move, position) > appeal(best, position) ? move : best)));
}
