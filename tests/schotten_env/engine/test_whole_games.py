"""The engine and the referee play the same games, and must agree after every decision."""

import itertools
import random
import re

import pytest
from puzzles import random_puzzle
from referee import Referee
from referee_formations import RUSES

from schotten_env import Game, make_bot, move_text

VARIANTS = pytest.mark.parametrize(("tactics", "expert"), list(itertools.product([False, True], repeat=2)))
BASE_MOVES = {"play: card@", "play: pass"}
TACTIC_MOVES = BASE_MOVES | {
    *(f"play: {card}@" for card in ["JOKER", "SPY", "SHIELD", "BLIND", "MUD"]),
    *(f"play: {ruse}" for ruse in RUSES),
    *(f"{phase}: draw {deck}" for phase in ["draw", "recruiter_draw"] for deck in ["clan", "tactic"]),
    "strategist: move card@",
    "strategist: move tactic@",
    "strategist: discard card",
    "strategist: discard tactic",
    "banshee: discard card",
    "banshee: discard tactic",
    "traitor: move card@",
    "recruiter_return: return card",
    "recruiter_return: return tactic",
}


def kind_of(phase, move):
    move = re.sub(r"[RGBYPN]\d", "card", move).rstrip("123456789")
    return f"{phase}: {re.sub(r' [A-Z]+', ' tactic', move)}"


def random_player(seed):
    dice = random.Random(seed)
    return lambda game: dice.choice(sorted(game.legal_moves()))


def curious_player(seed):
    """Takes each kind of move as often as any other, so that the rare ones come up."""
    dice = random.Random(seed)

    def choose(game):
        kinds = {move: kind_of(game.phase, move) for move in game.legal_moves()}
        kind = dice.choice(sorted(set(kinds.values())))
        return dice.choice([move for move in kinds if kinds[move] == kind])

    return choose


def bot_player(name, seed):
    bot = make_bot(name, seed)
    return lambda game: move_text(bot.act(game.observe(game.to_move)))


def assert_agree(game, referee):
    position = game.to_dict()
    assert sorted(game.legal_moves()) == sorted(referee.legal_moves())
    assert (game.is_over, game.winner, game.points) == (referee.is_over, referee.winner, referee.points)
    assert game.is_over or (game.to_move, game.phase) == (referee.to_move, referee.phase)
    assert [game.claimable(player) for player in (0, 1)] == [referee.claimable(player) for player in (0, 1)]
    assert [position["clan_deck"], position["tactic_deck"]] == list(referee.decks.values())
    assert list(map(sorted, position["hands"])) == list(map(sorted, referee.hands))
    assert sorted(position["discard"]) == sorted(referee.discard)
    for ours, theirs in zip(position["stones"], referee.stones, strict=True):
        assert ours["sides"] == theirs.sides
        assert sorted(ours["modes"]) == sorted(theirs.modes)
        assert (ours["owner"], ours["first_complete"]) == (theirs.owner, next(iter(theirs.completed), None))


def refereed(game, choose):
    """Play to the end beside the referee. Returns the kinds of move made, and how the rounds ended."""
    referee, seen = Referee(game.to_dict()), set()
    assert_agree(game, referee)
    while not game.is_over:
        move = choose(game)
        seen.add(kind_of(referee.phase, move))
        game.play(move)
        referee.play(move)
        if referee.phase == "deal":
            referee.deal(game.to_dict())
        assert_agree(game, referee)
    assert game.ending == (referee.round_endings[0] if game.rules.rounds == 1 else "points")
    return seen | set(referee.round_endings)


def seeds_that_show(wanted, **rules):
    """Random games with these rare moves and endings. The engine alone finds them sooner than with the referee."""
    for seed in range(2000):
        game, choose, shown = Game(seed=seed, **rules), random_player(seed), set()
        while not game.is_over:
            move = choose(game)
            shown.add(kind_of(game.phase, move))
            game.play(move)
        if wanted & {*shown, game.ending}:
            wanted = wanted - {*shown, game.ending}
            yield seed
        if not wanted:
            return


@VARIANTS
def test_random_games(tactics, expert):
    rules, seen = {"tactics": tactics, "expert": expert}, set()
    everything = {"adjacent", "five"} | (TACTIC_MOVES | {"stalemate"} if tactics else BASE_MOVES)
    for seed in range(30):
        seen |= refereed(Game(seed=seed, **rules), (curious_player if seed % 2 else random_player)(seed))
    for seed in seeds_that_show(everything - seen, **rules):
        seen |= refereed(Game(seed=seed, **rules), random_player(seed))
    assert seen == everything


@VARIANTS
def test_well_played_games(tactics, expert):
    for seed in range(6):
        game = Game(seed=seed, tactics=tactics, expert=expert, first_player="random")
        refereed(game, bot_player("heuristic", seed))


@VARIANTS
@pytest.mark.parametrize("scoring", ["stones", "publisher"])
def test_series(tactics, expert, scoring):
    for rounds, first_player, choose in [(3, 1, random_player(1)), (2, "random", bot_player("heuristic", 2))]:
        rules = {"tactics": tactics, "expert": expert, "rounds": rounds, "scoring": scoring}
        refereed(Game(seed=rounds, first_player=first_player, **rules), choose)


@VARIANTS
def test_puzzles_with_short_hands(tactics, expert):
    dice, seen = random.Random(0), set()
    for seed in range(100):
        game = random_puzzle(dice, tactics=tactics, expert=expert, scoring=dice.choice(["stones", "publisher"]))
        seen |= refereed(game, random_player(seed))
    assert {"play: pass", "stalemate", "adjacent"} <= seen
