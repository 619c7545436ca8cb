"""A game between two agents."""

from fastapi import APIRouter
from pydantic import Field

from schotten_env.records import Record, record_line
from schotten_env.rules import Rules
from training.play.session.match import Match
from training.play.web.bodies import AtVersion, Body, new_seed
from training.play.web.state import TheServer
from training.play.web.views import Json
from training.public_names import public_name

router = APIRouter(prefix="/matches")


class NewMatch(Body):
    agents: tuple[str, str]
    rules: Json = Field(default={})


@router.post("")
def start(server: TheServer, wanted: NewMatch) -> Json:
    rules = Rules.written(wanted.rules)
    first, second = (public_name(server.registry.source(key, rules).name) for key in wanted.agents)
    return {"key": server.store.add("match", record_line(Record(rules, new_seed(), (first, second), [])))}


@router.get("/{key}")
def look(server: TheServer, key: str) -> Json:
    return server.match(key).view()


@router.post("/{key}/step")
def step(server: TheServer, key: str, at: AtVersion) -> Json:
    return server.match(key).change(at.version, Match.step)
