"""A game between two agents."""

from fastapi import APIRouter

from schotten_env.records import Record, record_line
from training.evaluation.names import public_name
from training.play.session.match import Match
from training.play.web.bodies import AtVersion, Body, RuleChoice, new_seed
from training.play.web.club import TheClub
from training.play.web.views import Json

router = APIRouter(prefix="/matches")


class NewMatch(Body):
    agents: tuple[str, str]
    rules: RuleChoice = RuleChoice()


@router.post("")
def start(club: TheClub, wanted: NewMatch) -> Json:
    rules = wanted.rules.rules()
    first, second = (public_name(club.roster.source(key, rules).name) for key in wanted.agents)
    return {"key": club.library.add("match", record_line(Record(rules, new_seed(), (first, second), [])))}


@router.get("/{key}")
def look(club: TheClub, key: str) -> Json:
    return club.match(key).view()


@router.post("/{key}/step")
def step(club: TheClub, key: str, at: AtVersion) -> Json:
    return club.match(key).change(at.version, Match.step)
