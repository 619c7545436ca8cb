import json

import pytest
from folders import DATA
from hypothesis import given, settings
from hypothesis import strategies as st
from moments import MAIN_RULES, aec_trace, moments, pick, plain, rules_id
from puzzles import play, position

import schotten_env
from schotten_env import Game, SchottenError

SAVED = DATA / "position-v1.json"
PUZZLE_KEYS = ["rules", "to_move", "hands", "clan_deck", "tactic_deck", "discard", "stones"]


def short_form(**setup):
    """A position with only the keys that a puzzle needs."""
    whole = position(**setup).to_dict()
    return {key: whole[key] for key in PUZZLE_KEYS}


def finish(game):
    turn = 0
    while not game.is_over:
        game.play(pick(game.observe(game.to_move)["action_mask"], turn := turn + 1))
    return game.to_dict()


@pytest.mark.parametrize("rules", MAIN_RULES, ids=rules_id)
def test_any_moment_is_restored_exactly(rules):
    for game in moments(rules):
        twin = Game.from_dict(json.loads(json.dumps(game.to_dict())))
        assert twin.to_dict() == game.to_dict()
        assert plain([twin.observe(0), twin.observe(1)]) == plain([game.observe(0), game.observe(1)])
        assert finish(twin) == finish(game)


@pytest.mark.parametrize("seed", range(6))
def test_an_environment_goes_on_from_a_position_as_the_original_does(seed):
    original, restored = schotten_env.env(tactics=True, rounds=2), schotten_env.env(tactics=True, rounds=2)
    original.reset(seed=seed)
    aec_trace(original, 15 * seed)
    restored.reset(seed=99, options={"position": original.game.to_dict()})
    assert aec_trace(restored) == aec_trace(original)


@pytest.mark.parametrize("moves", [("JOKER@1", "JOKER@9"), ("JOKER@9", "JOKER@1")])
def test_the_order_of_two_jokers_survives(moves):
    game = play(position("JOKER", "JOKER"), *moves)
    assert plain(Game.from_dict(game.to_dict()).observe(0)) == plain(game.observe(0))


@pytest.mark.filterwarnings("ignore:Position.* hand has")
def test_a_puzzle_gets_its_defaults_and_claims_nothing_on_loading():
    game = Game.from_dict(short_form(hand="R7", stone_1=("R9 JOKER R8", "G2"), stone_2=("B5 B1", "SPY SHIELD", "MUD")))
    loaded = game.to_dict()
    assert loaded["play_order"] == ["R9", "JOKER", "R8", "G2", "B5", "B1", "SPY", "SHIELD", "MUD"]
    assert (loaded["tactics_played"], loaded["joker_played"], loaded["points"]) == ([1, 2], [True, False], [0, 0])
    assert (loaded["stones"][0]["owner"], game.claimable(0)) == (None, [0])


@pytest.mark.filterwarnings("ignore:Position.* hand has")
def test_the_only_complete_side_is_the_first_even_if_the_position_does_not_say():
    loaded = short_form(stone_1=("R1", "G1 G2 G4"))
    loaded["stones"][0]["first_complete"] = None
    assert Game.from_dict(loaded).to_dict()["stones"][0]["first_complete"] == 1


def test_a_saved_table_can_be_edited_without_touching_the_play_order():
    edited = play(position("R7 R8", "G1"), "R7@9", "G1@5", "R8@1").to_dict()
    edited["stones"][4]["sides"][1], edited["clan_deck"][0] = [edited["clan_deck"][0]], "G1"
    assert Game.from_dict(edited).to_dict()["play_order"] == ["R7", "R8", *edited["stones"][4]["sides"][1]]


def stone(**entry):
    return {"stones": [{"sides": [["R1", "R2", "R3"], ["G1", "G2", "G3"]], "first_complete": 0} | entry, *EMPTY]}


EMPTY = [{"sides": [[], []]}] * 8
FAULTS = [
    ({"hands": [["R7", "R1"], []]}, "R1 is in player 0's side of stone 1 and again in player 0's hand"),
    ({"hands": [[], []]}, "missing R7"),
    ({"hands": [["R7", "SPY"], []]}, "tactic card SPY"),
    ({"hands": [["R77"], []]}, "in player 0's hand, 'R77' is not a card"),
    ({"hands": ["R7", []]}, "must be a list of cards"),
    ({"stones": EMPTY}, "stones must be a list of 9, not of 8"),
    (stone(sides=[["R1", "R2", "R3", "G1"], []]), "has 4 cards, and there is room for 3"),
    (stone(first_complete=None), "both sides are complete"),
    (stone(sides=[["R1"], []]), "that side is not complete"),
    (stone(modes=["R7"]), "R7 cannot be in the modes of stone 1"),
    (stone(owner=2), "must be 0 or 1"),
    (stone(ownr=0), "Did you mean 'owner'"),
    ({"to_move": True}, "to_move must be 0 or 1"),
    ({"tomove": 0}, "Did you mean 'to_move'"),
    ({"rules": {"tactic": True}}, "Did you mean 'tactics'"),
    ({"version": 2, "new_key": 0}, "format version 2 is newer"),
    ({"phase": "banshee"}, "belongs to the tactic game"),
    ({"last_move": "hello"}, "last_move must be a move"),
    ({"winner": 0}, "disagree on whether the game is over"),
    ({"rounds_played": 1}, "rounds_played must be 0"),
    ({"seed": 1e19}, "seed must be a whole number"),
]


@pytest.mark.parametrize(("change", "cause"), FAULTS)
@pytest.mark.filterwarnings("ignore:Position.* hand has")
def test_a_faulty_position_is_refused_with_the_cause(change, cause):
    with pytest.raises(SchottenError, match=f"^Position: .*{cause}"):
        Game.from_dict(short_form(hand="R7", stone_1=("R1 R2 R3", "G1 G2 G3")) | change)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"phase": "banshee"}, "leaves player 0 no move"),
        ({"phase": "draw"}, "needs cards in both decks"),
        ({"phase": "recruiter_return", "pending": 2}, "must be 1, not 2"),
        ({"buried": [[1, 0], [1, 0]]}, "the one Recruiter"),
    ],
)
def test_a_turn_that_could_not_go_on_is_refused(change, cause):
    with pytest.raises(SchottenError, match=cause):
        Game.from_dict(short_form(hand="SPY") | change)


def test_a_version_1_file_loads_and_saves_as_itself(tmp_path):
    game = Game.load(SAVED)
    assert (game.phase, game.rules.rounds, game.to_dict()["rounds_played"]) == ("recruiter_return", 3, 1)
    game.save(tmp_path / "ma partie é.json")
    assert (tmp_path / "ma partie é.json").read_text("utf-8") == SAVED.read_text("utf-8")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_reads_the_same_as_other_editors_save_it(tmp_path, encoding):
    text = SAVED.read_text("utf-8").lower().replace('"rounds": 3', '"rounds": 3.0').replace("\n", "\r\n\r\n")
    text = text.replace('"scoring": "stones"', '"scoring": "Stones"')
    (tmp_path / "edited.json").write_bytes(text.encode(encoding))
    assert Game.load(str(tmp_path / "edited.json")).to_dict() == Game.load(SAVED).to_dict()


def test_a_fault_in_a_file_names_the_file(tmp_path):
    (tmp_path / "mine.json").write_text("[]")
    with pytest.raises(SchottenError, match=r"mine\.json: the position must be an object"):
        Game.load(tmp_path / "mine.json")


WORDS = st.sampled_from(["R7", "joker", "MUD", "draw", "traitor", "recruiter_draw", "over", "five", "random", "sides"])
LEAVES = st.none() | st.booleans() | st.integers(-1, 4) | st.integers() | st.floats() | st.text(max_size=4) | WORDS
VALUES = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner), max_leaves=5)


@pytest.mark.filterwarnings("ignore:Position")
@settings(derandomize=True, database=None, deadline=None, max_examples=400)
@given(st.data())
def test_a_damaged_position_is_refused_or_plays_to_its_end_within_bounds(data):
    damaged = holder = data.draw(
        st.sampled_from(range(4)).map(lambda index: moments(MAIN_RULES[2])[9 * index].to_dict())
    )
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (holder[key] and isinstance(holder[key], dict | list) and data.draw(st.integers(0, 3))):
            break
        holder = holder[key]
    holder[key] = data.draw(st.integers(0, 3) | VALUES)
    if not data.draw(st.integers(0, 9)):
        del holder[key]
    try:
        game = Game.from_dict(damaged)
    except SchottenError:
        return
    assert Game.from_dict(finish(game)).is_over
    assert game.observe(0) in schotten_env.env(tactics=True).observation_space("player_0")
