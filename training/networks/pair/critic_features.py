"""What only the critic is told: each stone's outlook given both hands and the cards that each player will draw.

The random draws decide much of a game. A critic that knows them takes their variance out of the advantages.
"""

from typing import Any

from schotten_env.compiling import compiled_kernel, kernel
from schotten_env.engine.bits import has
from schotten_env.engine.cards import CARDS, CLAN, CLAN_CARDS, face
from schotten_env.engine.determinize import ME, THEM, read_observation
from schotten_env.engine.state import STONES, State, side_size, unclaimed_stones
from schotten_env.features.columns import FORECAST_COLUMNS, TACTIC_CARD_COLUMNS
from schotten_env.features.filling import describe_forecast
from schotten_env.features.table import Table
from schotten_env.odds.forecasts import stock
from schotten_env.odds.outlook import Outlook, survey
from schotten_env.odds.workspace import Scratch
from schotten_env.type_aliases import Bytes, Floats

# For each of two horizons: how many of a player's draws count as certain, and the chance given to the later ones.
_HORIZONS = ((1, 0.12), (5, 0.45))

HORIZON_COLUMNS = Table(
    {
        "chance": "my chance of the stone, as 2 * chance - 1.",
        "round_chance": "my chance of the round, as 4 * chance - 2.",
        "weight": "how far that moves with the stone, * 4.",
        "my_side": ("my side at the end:", FORECAST_COLUMNS),
        "their_side": ("their side at the end:", FORECAST_COLUMNS),
    }
)
CRITIC_COLUMNS = Table(
    {
        "near": ("Given the next draw of each player,", HORIZON_COLUMNS),
        "far": ("Given the next five,", HORIZON_COLUMNS),
    },
    tactic={
        "they_hold": ("How many they hold of", TACTIC_CARD_COLUMNS),
        "next_tactic": ("The top of the tactic deck is", TACTIC_CARD_COLUMNS),
    },
)
HORIZON, CRITIC = HORIZON_COLUMNS.places, CRITIC_COLUMNS.places


@compiled_kernel
def fill_critic_features(observations: Bytes, hidden: Bytes, stones: Floats, scratch: Scratch) -> None:
    """Fill `stones`, an array of zeros. `hidden` is the part of `state()` that follows the observation."""
    for game in range(len(observations)):
        describe_for_critic(stones[game], observations[game], hidden[game], scratch[0][0], scratch[1][0], scratch[2])


@kernel
def describe_for_critic(
    stones: Floats, observation: Bytes, hidden: Bytes, state: State, outlook: Outlook, forecasts: Any
) -> None:
    """One game's part of `fill_critic_features`. The last three arguments are scratch memory."""
    read_observation(observation, state)
    for horizon in range(2):
        certain, chance = _HORIZONS[horizon]
        for player in range(2):
            soon, later = _coming_cards(hidden, player, certain)
            supply = outlook.my_supply if player == ME else outlook.their_supply
            stock(supply, soon | state.hands[player] & CLAN, later, chance)
        survey(outlook, forecasts, state)
        for stone in range(STONES):
            out, at = stones[stone], CRITIC.far if horizon else CRITIC.near
            out[at + HORIZON.chance] = 2 * outlook.chance[stone] - 1
            out[at + HORIZON.round_chance] = 4 * outlook.round_chance - 2
            if has(unclaimed_stones(state), stone):
                out[at + HORIZON.weight] = 4 * outlook.weight[stone]
                describe_forecast(out, at + HORIZON.my_side, forecasts[ME, stone], side_size(state, stone))
                describe_forecast(out, at + HORIZON.their_side, forecasts[THEM, stone], side_size(state, stone))
    if state.tactics:
        for stone in range(STONES):
            _describe_tactics(stones[stone], hidden)


@kernel
def _coming_cards(hidden: Bytes, player: int, certain: int) -> tuple[int, int]:
    """The clan cards that a player holds unseen or draws soon, and those drawn later, if the two draw in turn."""
    soon = later = 0
    for card in range(CLAN_CARDS):
        depth = hidden[CARDS + card]
        drawn = depth > 0 and (depth - 1) % 2 == player
        soon |= ((player == THEM and hidden[card] != 0) or (drawn and depth <= 2 * certain)) << card
        later |= (drawn and depth > 2 * certain) << card
    return soon, later


@kernel
def _describe_tactics(out: Floats, hidden: Bytes) -> None:
    for card in range(CLAN_CARDS, CARDS):
        out[CRITIC.they_hold + face(card) - CLAN_CARDS] += hidden[card]
        out[CRITIC.next_tactic + face(card) - CLAN_CARDS] += hidden[CARDS + card] == 1
