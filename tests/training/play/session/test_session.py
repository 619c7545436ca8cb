"""A game in progress, with nobody at a keyboard."""

import dataclasses

import pytest
from recorded_games import random_record
from sample_agents import Lowest, Remembering

from schotten_env import Game, Rules, SchottenError, formation
from schotten_env.records import Record
from training import analyse
from training.play.session.session import Session


def session_of(seat=0, opponent=None, **rules):
    return Session(Record(Rules(**rules), 7, ("Ada", "Bo"), []), seat, opponent or Lowest())


def play_turns(session, decisions):
    for _ in range(decisions):
        if not session.game.is_over:
            session.play(session.game.legal_moves()[-1])
            list(session.play_opponent())


def test_a_whole_game_gives_its_claims_as_data_and_prints_nothing(capsys):
    session = session_of()
    play_turns(session, 40)
    stones = session.game.to_dict()["stones"]
    claims = [claim for step in session.history.steps for claim in step.claims]
    owners = {index: stone["owner"] for index, stone in enumerate(stones) if stone["owner"] is not None}
    assert session.game.is_over
    assert {claim.stone: claim.player for claim in claims} == owners
    assert all(claim.formation == formation(stones[claim.stone]["sides"][claim.player]) for claim in claims)
    assert session.history.record.game().to_dict() == session.game.to_dict()
    assert capsys.readouterr().out == ""


def test_a_step_names_only_the_persons_own_draw():
    session, top = session_of(), Game(7).to_dict()["clan_deck"][0]
    assert session.play(session.game.legal_moves()[0]).drawn == (top,)
    assert [step.drawn for step in session.play_opponent()] == [()]


def test_the_person_gets_no_move_and_no_hint_for_the_opponents_decision_or_after_the_end():
    waiting, finished = session_of(seat=1), Session(random_record(), 0, Lowest())
    for session, cause in ((waiting, "It is Ada's move"), (finished, "The game is over")):
        with pytest.raises(SchottenError, match=cause):
            session.play("pass")
        with pytest.raises(SchottenError, match=cause):
            session.hint()


def test_each_undo_goes_back_one_turn_of_the_persons():
    session, starts = session_of(tactics=True, rounds=2), []
    while not session.game.is_over:
        if session.game.phase == "play":
            starts.append(session.game.to_dict())
        play_turns(session, 1)
    for start in starts[::-1][:5]:
        session.undo()
        assert session.game.to_dict() == start


def test_a_session_goes_on_from_a_record_with_an_opponent_that_remembers():
    first = session_of(opponent=Remembering())
    play_turns(first, 5)
    second = Session(dataclasses.replace(first.history.record), 0, Remembering())
    assert second.history.steps == first.history.steps
    for session in (first, second):
        session.undo()
        play_turns(session, 3)
    assert second.history.record == first.history.record


def test_the_champion_advises_against_an_opponent_with_no_network():
    session = session_of()
    assert (session.adviser.name, session.hint()["moves"]) == ("champion", analyse(session.game)["moves"])


def test_undo_stops_at_the_position_that_a_game_began_from():
    start = random_record().game(11)
    session = Session(Record.starting_at(start, ("Ada", "Bo")), start.to_move, Lowest())
    play_turns(session, 1)
    session.undo()
    assert session.game.to_dict() == start.to_dict()
    with pytest.raises(SchottenError, match="nothing to undo"):
        session.undo()
