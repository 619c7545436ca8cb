"""What an agent is, and the one way in which it is asked: `ask`."""

import abc
import contextlib
import contextvars
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np

from schotten_env.bots.draws import Keys
from schotten_env.engine.actions import BASE_ACTIONS, NO_ACTION, TACTIC_ACTIONS
from schotten_env.engine.layout import AT, BASE_SIZE, TACTIC_SIZE
from schotten_env.engine.validation import NO_MOVE, NO_POSITION, VALID, WRONG_MASK, first_fault
from schotten_env.errors import IllegalMove, SchottenError, shown, whole_number
from schotten_env.type_aliases import Bytes, Flags, Integers

Observation: TypeAlias = Mapping[str, Any]  # "observation" and "action_mask"; a batch has a leading axis on both

# A match sets this to a list while it asks an agent. A `TextAgent`, however it is wrapped, adds why it asks again.
RETRIES: contextvars.ContextVar[list[str]] = contextvars.ContextVar("retries")

_WIDTHS = ((BASE_SIZE, BASE_ACTIONS), (TACTIC_SIZE, TACTIC_ACTIONS))
_ADVICE = "Give the agent what game.observe() or an environment with view='cards' returns, unchanged."
_FAULTS = {
    NO_POSITION: "The observation shows no possible position",
    WRONG_MASK: "The action mask does not fit the observation",
}
_NO_MOVE = "The action mask allows no move. Ask only the player to move, in a game that is not over."


@runtime_checkable
class Agent(Protocol):
    """What `load_agent` and `make_bot` return, and what you implement. Only `act` is required.

    An agent may also have `act_batch(obs)` and `probabilities(obs)`. Both take `observation` `[games, size]` and
    `action_mask` `[games, actions]`, and they return `[games]` action numbers and `[games, actions]` probabilities.
    An agent with `reset()` is stateful: each instance follows one game.
    """

    def act(self, obs: Observation, /) -> int:
        """The action number for `obs`: the mover's `observation` `[size]` and `action_mask` `[actions]`, card view."""


class IllegalAnswers(IllegalMove):
    """An agent gave no legal move in some games of a batch. The message is about the first of those games."""

    def __init__(self, message: str, answers: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.answers = answers  # by game, with `NO_ACTION` for no legal move. Later games may be missing


class CheckedAgent(abc.ABC):
    """The base of our agents. It checks observations, so `_decide` gets only real positions with a move to make."""

    is_remote = False  # whether it mostly waits for an answer from elsewhere

    @abc.abstractmethod
    def _decide(self, observations: Bytes, masks: Bytes, keys: Keys) -> Integers:
        """An action for each row. Its random draws follow from the `keys`, or without them from its own seed."""

    def act(self, obs: Observation, /) -> int:
        """The action number for `obs`: the mover's `observation` `[size]` and `action_mask` `[actions]`, card view."""
        observation, mask = _parts(obs)
        if observation.ndim != 1:
            raise SchottenError(f"act() takes one observation, not shape {observation.shape}. Use act_batch().")
        action = int(self.act_batch({"observation": observation[None], "action_mask": mask[None]})[0])
        if not np.count_nonzero(mask):
            raise SchottenError(_NO_MOVE)
        return action

    def act_batch(self, obs: Observation) -> Integers:
        """Choose an action in each of many games.

        Args:
            obs: The movers' `observation` `[games, size]` and `action_mask` `[games, actions]`, in the card view.

        Returns:
            `[games]` action numbers. A finished game gets the action that its mask allows, or 0.
        """
        observations, masks = checked_arrays(obs)
        if not np.count_nonzero(observations[:, AT.game_over]):  # as `any`, in a fraction of its time
            return self._decide(observations, masks, None)
        actions, playing = _parts(obs)[1].argmax(axis=1).astype(np.int64), masks.any(axis=1)
        if playing.any():
            actions[playing] = self._decide(observations[playing], masks[playing], None)
        return actions


def ask(agent: Any, obs: Observation, keys: Keys = None) -> Any:
    """Any agent's answers to movers' stacked observations, which come from the engine and so need no check."""
    act_batch = getattr(agent, "act_batch", None)
    if getattr(act_batch, "__func__", None) is CheckedAgent.act_batch:
        return agent._decide(obs["observation"], obs["action_mask"], keys)
    return act_batch(obs) if act_batch else answer_each(agent.act, each_observation(obs))


def each_observation(obs: Observation) -> Iterator[Observation]:
    rows = zip(obs["observation"], obs["action_mask"], strict=True)
    return ({"observation": observation, "action_mask": mask} for observation, mask in rows)


def answer_each(answer: Callable[[Any], Any], questions: Iterable[Any]) -> list[Any]:
    """Answer the questions in turn. An `IllegalMove` becomes `IllegalAnswers`, which keeps the earlier answers."""
    answers = []
    for question in questions:
        try:
            answers.append(answer(question))
        except IllegalMove as error:
            raise IllegalAnswers(str(error), [*answers, NO_ACTION]) from error
    return answers


def checked_observation(obs: Observation) -> tuple[Bytes, Bytes]:
    """The two arrays of any one player's observation."""
    observation, mask = _parts(obs)
    if (observation.shape, mask.shape) not in [((size,), (actions,)) for size, actions in _WIDTHS]:
        raise SchottenError(
            f"One observation in the card view is needed, not shapes {observation.shape} and {mask.shape}."
        )
    [observation], [mask] = real_positions(observation[None], mask[None])
    return observation, mask


def checked_arrays(obs: Observation) -> tuple[Bytes, Bytes]:
    """`checked_batch`, where each row is a mover's or a finished game's. A finished game's mask becomes zeros."""
    observations, masks = checked_batch(obs, movers=True)
    over = observations[:, AT.game_over]
    return observations, masks * (1 - over[:, None]) if np.count_nonzero(over) else masks


def checked_batch(obs: Observation, movers: bool = False) -> tuple[Bytes, Bytes]:
    """The stacked observations and masks of real positions."""
    observations, masks = _parts(obs)
    if observations.ndim != 2 or masks.ndim != 2 or len(observations) != len(masks):
        raise SchottenError(
            f"A batch needs stacked observations and masks, not shapes {observations.shape} and {masks.shape}. "
            "For one observation, an agent has act()."
        )
    if (observations.shape[1], masks.shape[1]) not in _WIDTHS:
        raise SchottenError(
            f"An observation of {observations.shape[1]} numbers with a mask of {masks.shape[1]} is not from this "
            f"game's card view. {_ADVICE}"
        )
    return real_positions(observations, masks, movers)


def real_positions(observations: Any, masks: Any, movers: bool = False) -> tuple[Bytes, Bytes]:
    """Arrays of the right shapes as `int8`, refused unless they show positions and allow only legal moves."""
    observations, masks = _as_bytes(observations, "observation"), _as_bytes(masks, "action mask")
    fault, row = first_fault(observations, masks, movers)
    if fault == NO_MOVE:
        raise SchottenError(_NO_MOVE)
    if fault != VALID:
        raise SchottenError(f"{_FAULTS[fault]}{f' in row {row}' * (len(masks) > 1)}. {_ADVICE}")
    return observations, masks


def _as_bytes(array: Any, name: str) -> Bytes:
    if array.dtype == np.int8:
        return array if array.flags.carray else array.copy()  # a read-only array would be compiled for separately
    with contextlib.suppress(TypeError, ValueError, OverflowError), np.errstate(invalid="ignore"):
        if array.dtype.kind in "biufO" and np.array_equal(converted := array.astype(np.int8, order="C"), array):
            return converted
    raise SchottenError(f"The {name} must hold small whole numbers, and this one has been scaled or changed. {_ADVICE}")


def seeded_generator(seed: int | None) -> np.random.Generator:
    """An agent's own random numbers. `None` seeds them from the system."""
    return np.random.default_rng(None if seed is None else whole_number("An agent's seed", seed, 0))


def _parts(obs: Observation) -> tuple[Bytes, Bytes]:
    try:
        return np.asarray(obs["observation"]), np.asarray(obs["action_mask"])
    except (KeyError, IndexError, TypeError, ValueError):
        raise SchottenError(
            "An agent takes a dict with the keys 'observation' and 'action_mask', as game.observe(player) returns."
        ) from None
    except RuntimeError as error:  # a tensor with a gradient
        raise SchottenError(f"An agent takes plain arrays: {error!s:.200}") from None


def is_stateful(agent: object) -> bool:
    """Whether the agent keeps things from move to move, so that it can follow only one game at a time."""
    return callable(getattr(agent, "reset", None))


def is_remote(agent: object) -> bool:
    return getattr(agent, "is_remote", None) is True


def close(agent: Any) -> None:
    """End the program that plays for an agent, if one does."""
    if is_remote(agent) and hasattr(agent, "close"):
        agent.close()


def is_agent(agent: object) -> bool:
    return not isinstance(agent, type) and callable(getattr(agent, "act", None))


def forbidden(masks: Bytes, actions: Integers) -> Flags:
    """For each row, whether its mask rules its action out. A number that is no action is ruled out too."""
    return np.count_nonzero(masks * (np.arange(masks.shape[1]) == actions[:, None]), axis=1) == 0


def action_array(answers: Any, count: int, name: str, error: type[SchottenError] = SchottenError) -> Integers:
    """An agent's answers as an array, checked to be `count` whole numbers."""
    if type(answers) is np.ndarray and answers.shape == (count,) and answers.dtype.kind == "i":
        return answers.astype(np.int64)
    try:
        actions = np.array([operator.index(answer) for answer in answers], np.int64)
    except (TypeError, OverflowError):
        sample = answers[:1] if isinstance(answers, list) else answers
        raise error(f"Agent '{name}' answered {shown(sample)}, which is not an action. Give action numbers.") from None
    if len(actions) != count:
        raise error(f"Agent '{name}' gave {len(actions)} actions for {count} observations. Give one for each.")
    return actions
