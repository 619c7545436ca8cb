"""How far the searching bots look."""

from schotten_env.compiling import kernel
from schotten_env.engine.state import State


@kernel
def end_with_this_round(state: State) -> None:
    """Make this round the whole game, unless it is the last of its series and so decides it on points.

    Later deals are pure luck as seen from here, so playing them out would add only noise.
    """
    if state.rounds_played + 1 < state.rounds:
        state.rounds, state.rounds_played = 1, 0
