import errno
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from puzzles import position
from recorded_games import random_record
from typer.testing import CliRunner

from schotten_env import make_bot
from schotten_env.core.notation import move_text
from schotten_env.errors import SchottenError
from schotten_env.game import Game
from schotten_env.records import Record, read_record, write_records
from schotten_env.rules import Rules
from training import analyse
from training.cli import build_app
from training.play.session.session import Session
from training.play.terminal.playing import TerminalGame

OPENING = Game(seed=7).legal_moves()[0]


class FirstLegal:
    """An opponent with a memory."""

    def __init__(self):
        self.reset()

    def reset(self):
        self.decisions = 0

    def act(self, obs):
        self.decisions += 1
        return obs["action_mask"].argmax()


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def _no_review(monkeypatch):
    """The review after a game takes seconds, and has a test of its own."""
    monkeypatch.setattr("training.analysis.judge.Judge.decisions", lambda *_: [])


def play(*typed, agent="random", flags=()):
    arguments = ["play", agent, "--seed", "7", *flags]
    return CliRunner().invoke(build_app(), arguments, input="\n".join(typed), catch_exceptions=False).output


def sit(monkeypatch, answer, opponent=None, **rules):
    """Play with `answer(game so far)` at the keyboard. Returns the saved record."""
    path = Path("game.jsonl")
    monkeypatch.setattr("builtins.input", lambda _prompt: answer(read_record(path).game()))
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    TerminalGame(Session(Record(Rules(**rules), 7, ("You", "Bot"), []), 0, opponent or FirstLegal()), path).run()
    return read_record(path)


@pytest.mark.usefixtures("_no_review")
@pytest.mark.parametrize("rules", [{}, {"tactics": True, "expert": True, "rounds": 2}], ids=str)
def test_a_whole_game_is_played_explained_and_saved(monkeypatch, capsys, rules):
    game = sit(monkeypatch, lambda game: game.legal_moves()[-1].lower().replace("@", " "), **rules).game()
    shown = capsys.readouterr().out
    assert game.is_over
    assert shown.count("claimed stone") == sum(game.points)
    assert re.search(rf"{('You', 'Bot')[game.winner]}\s+won\s+\(", shown)
    assert max(map(len, shown.splitlines())) < 80


def test_nothing_shown_names_a_card_in_the_other_hand(monkeypatch, capsys):
    shown = []

    def answer(game):
        shown.append(capsys.readouterr().out)
        position = game.to_dict()
        this_round = shown[-1].split("Points: ")[-1]
        assert not set(re.findall(r"[RGBYPN]\d", this_round)) & {*position["hands"][1], *position["clan_deck"]}
        return game.legal_moves()[0]

    class Trickster:
        """Draws tactic cards, and plays the Recruiter as soon as it can."""

        def act(self, obs):
            legal = obs["action_mask"].nonzero()[0]
            moves = [move_text(action) for action in legal]
            return legal[next((moves.index(move) for move in ("RECRUITER", "draw tactic") if move in moves), 0)]

    sit(monkeypatch, answer, Trickster(), tactics=True, rounds=3)
    assert "Bot: return a clan card" in "".join(shown)


def test_a_bad_move_gets_a_reason_and_another_try():
    missing = Game(seed=7).to_dict()["clan_deck"][0]
    shown = " ".join(play("", "[red]x\x1b[2J", f"{missing} 1", "r7 12", "pass", "hnit", "undo", OPENING).split())
    for reason in ("Cannot read", "hand", "stone from 1 to 9", "Illegal move pass", "mean 'hint'?", "nothing to undo"):
        assert reason in shown
    assert "\x1b" not in shown
    assert read_record("game-1.jsonl").moves[:-1] == [OPENING]


@pytest.mark.parametrize("leaving", ["quit", EOFError, KeyboardInterrupt])
def test_leaving_keeps_the_record(monkeypatch, leaving):
    def answer(game):
        if game.last_move is None:
            return OPENING
        if leaving == "quit":
            return leaving
        raise leaving

    assert sit(monkeypatch, answer).moves[:-1] == [OPENING]


@pytest.mark.parametrize(("moves_before_undo", "moves_kept"), [(1, 0), (2, 0), (3, 4), (4, 4)])
def test_undo_goes_back_to_the_start_of_a_turn(monkeypatch, moves_before_undo, moves_kept):
    script, opponent = iter([None] * moves_before_undo + ["undo", "quit"]), FirstLegal()
    record = sit(monkeypatch, lambda game: next(script) or game.legal_moves()[0], opponent, tactics=True)
    assert len(record.moves) == moves_kept
    assert opponent.decisions == moves_kept // 2


@pytest.mark.parametrize(
    ("flags", "players", "moves"),
    [
        (["--seat", "first"], ("You", "random"), 0),
        (["--seat", "second"], ("random", "You"), 1),
        (["--seat", "first", "--first-player", "1"], ("random", "You"), 0),
        (["--seat", "0", "--first-player", "1"], ("You", "random"), 1),
    ],
)
def test_choice_of_seat(flags, players, moves):
    play("quit", flags=flags)
    record = read_record("game-1.jsonl")
    assert (record.players, len(record.moves)) == (players, moves)


def test_rules_and_help_describe_the_game_in_hand():
    base, full = (play("rules", "help", flags=flags) for flags in ([], ["--tactics", "--expert", "--rounds", "3"]))
    assert "Colour run" in base
    for words in ("TRAITOR", "start of your turn", "3 rounds", "joker 3"):
        assert words in full
        assert words not in base
    assert max(map(len, full.splitlines())) < 80


def test_a_record_is_never_overwritten():
    Path("game-1.jsonl").write_bytes(b"mine")
    assert "Saved as game-2.jsonl" in play("quit")
    with pytest.raises(SchottenError, match="already exists"):
        play("quit", flags=["--record", "game-1.jsonl"])
    with pytest.raises(SchottenError, match="Cannot write"):
        play("quit", flags=["--record", "game-1.jsonl/inside.jsonl"])
    assert Path("game-1.jsonl").read_bytes() == b"mine"


def test_a_game_goes_on_while_the_disk_is_full(monkeypatch, capsys):
    def disk_full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    def answer(game):
        first = game.last_move is None and os.fsync is not disk_full
        monkeypatch.setattr(os, "fsync", disk_full if first else fsync)
        return OPENING if first else "quit"

    fsync = os.fsync
    assert sit(monkeypatch, answer).moves[:-1] == [OPENING]
    assert "No space left" in capsys.readouterr().out


def test_a_move_is_saved_before_the_opponent_thinks(monkeypatch):
    class Watching(FirstLegal):
        def act(self, obs):
            saved.append(len(read_record("game.jsonl").moves))
            return super().act(obs)

    saved = []
    sit(monkeypatch, lambda game: "quit" if game.last_move else game.legal_moves()[0], Watching())
    assert saved == [1]


def test_an_opponents_illegal_action_stops_the_game_and_keeps_it(monkeypatch):
    opponent = FirstLegal()
    opponent.act = lambda _obs: 486
    with pytest.raises(SchottenError, match="Bot chose 486"):
        sit(monkeypatch, lambda _game: OPENING, opponent)
    assert read_record("game.jsonl").moves == [OPENING]


def test_a_hint_is_the_analysis_by_the_opponents_network(monkeypatch, capsys):
    import torch

    from training.config.schema import NetworkConfig
    from training.networks import build_policy
    from training.networks.agent import NetworkAgent

    torch.manual_seed(0)
    opponent, script = NetworkAgent(build_policy(NetworkConfig(), tactics=False).eval()), iter(["hint", "quit"])
    sit(monkeypatch, lambda _game: next(script), opponent)
    best = analyse(Game(seed=7), opponent)["moves"][0]
    assert f"Bot would choose: {best['move']} ({best['chance']:.0%})" in capsys.readouterr().out


def test_a_finished_game_lists_the_three_costliest_moves(monkeypatch, capsys):
    record = sit(monkeypatch, lambda game: game.legal_moves()[-1], make_bot("heuristic"))
    own = [each for each in analyse(record)["decisions"] if each["player"] == 0]
    costliest = sorted(own, key=lambda each: -each["loss"])[:3]
    listed = re.findall(r"^Move (\d+)\b.*: (\S+) \(.*where (\S+) was", capsys.readouterr().out, re.MULTILINE)
    assert listed == [(str(each["number"]), each["move"], each["best"]) for each in costliest]


def test_help_explains_a_card():
    shown = " ".join(play("help banshee", "help Mud Fight", "help banshe").split())
    for words in ("Banshee, a ruse. Discard a", "takes four cards", "Did you mean 'banshee'"):
        assert words in shown


def test_a_ruses_prompt_lists_its_choices():
    position("BANSHEE R9", "B1", stone_1=("R1", "G1 G5")).save("table.json")
    assert "Your choices: discard G1, G5." in play("banshee", flags=["--from", "table.json"])


def test_a_game_that_was_left_goes_on_in_a_new_record_against_the_same_opponent():
    play(OPENING, agent="heuristic")
    left = read_record("game-1.jsonl")
    move = left.game().legal_moves()[0]
    CliRunner().invoke(build_app(), ["play", "--from", "game-1.jsonl"], input=move, catch_exceptions=False)
    continued = read_record("game-2.jsonl")
    assert (continued.players, continued.moves[:-1]) == (("You", "heuristic-v1"), [*left.moves, move])
    assert read_record("game-1.jsonl") == left


def test_taking_over_a_game_claims_none_of_its_moves():
    record = random_record(1, tactics=True)
    made = record.moves.index("draw clan")
    write_records("theirs.jsonl", [record])
    shown = play("quit", flags=["--from", "theirs.jsonl", "--move", str(made)])
    taken = read_record("game-1.jsonl")
    assert (taken.moves, taken.game().to_dict()) == ([], record.game(made).to_dict())
    assert shown.index("Clan deck") < shown.index("Draw from which deck")


def test_a_name_in_a_record_is_never_loaded_as_code():
    write_records("theirs.jsonl", [Record(Rules(), 7, ("You", "py:sample_agents:Lowest"), [])])
    CliRunner().invoke(build_app(), ["play", "--from", "theirs.jsonl"], input="quit", catch_exceptions=False)
    assert read_record("game-1.jsonl").players[1].startswith("champion")


def test_from_a_real_table_the_person_holds_the_known_hand():
    stones = [{"sides": [[], []]}] * 9
    Path("table.json").write_text(json.dumps({"to_move": 0, "hands": [["?"] * 6, ["R7", "G2"]], "stones": stones}))
    play("r7 1", flags=["--from", "table.json"])
    record = read_record("game-1.jsonl")
    assert (record.players, record.moves[1]) == (("random", "You"), "R7@1")
    assert record.seed == 7


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--move", "3"], "Name its file with --from"),
        (["--from", "whole.jsonl"], "is over. Go back into it with --move"),
        (["--from", "whole.jsonl", "--move", "4", "--tactics"], "its own rules. Leave out --tactics"),
        (["--from", "table.json", "--move", "4"], "is a position"),
    ],
)
def test_a_start_that_cannot_be_made_leaves_no_file(flags, cause):
    write_records("whole.jsonl", [random_record()])
    Game(7).save("table.json")
    with pytest.raises(SchottenError, match=cause):
        play("quit", flags=flags)
    assert not Path("game-1.jsonl").exists()


@pytest.mark.parametrize("flags", [[], ["--tactics"]], ids=str)
def test_against_a_bot_the_champion_gives_hints(flags):
    assert "champion would choose: " in play("hint", flags=flags)


def test_an_ascii_console_with_stray_bytes():
    command = [sys.executable, "-m", "training", "play", "random", "--seed", "7", "--record", "é ☃.jsonl"]
    typed = b"\xff\xfe\n" + OPENING.encode() + b"\n"
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(command, input=typed, env=environment, capture_output=True, check=True)
    assert done.stdout.isascii()
    assert read_record("é ☃.jsonl").moves[:-1] == [OPENING]
