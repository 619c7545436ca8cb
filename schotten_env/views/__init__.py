"""The views: each is one way to show a game to a learner, and to read its actions."""

from schotten_env.errors import one_of
from schotten_env.views.base import View
from schotten_env.views.cards import CardView
from schotten_env.views.features import FeatureView
from schotten_env.views.text import TextView

VIEWS: dict[str, View] = {
    "cards": CardView(),
    "features": FeatureView(),
    "text": TextView(),
}


def view_named(name: str) -> View:
    return VIEWS[one_of("'view'", name, list(VIEWS))]
