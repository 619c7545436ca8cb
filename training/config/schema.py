"""Every setting of a training run, with its default and its limits."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from schotten_env.rules import MAX_ROUNDS, Rules, with_rules_of_start
from training.config.values import MAX_WEIGHT, Code, CodeName, Device, Members, Start, code_parts, member_parts

MAX_STEPS = 10**12
MAX_ROLLOUT = 2**20
LAGGED, UNIFORM = "lagged", "uniform"  # the reference policies that are no checkpoint


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, ser_json_inf_nan="constants")

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """A pickled agent holds its network's settings. Those added since it was pickled get their defaults."""
        super().__setstate__(state | {"__dict__": vars(type(self)()) | state["__dict__"]})


class RulesConfig(Section):
    tactics: bool = Field(default=Rules.tactics, description="Play with the ten tactic cards.")
    expert: bool = Field(default=Rules.expert, description="Claim only at the start of a turn.")
    rounds: int = Field(default=Rules.rounds, ge=1, le=MAX_ROUNDS, description="Rounds in a game.")
    scoring: Literal["stones", "publisher"] = Field(default=Rules.scoring, description="Points for a round.")
    first_player: Literal[0, 1, "random"] = Field(default=Rules.first_player, description="Who opens the first round.")


class VariantConfig(Section):
    """A part of the `mix`. An option that it leaves out is as in `rules`."""

    weight: float = Field(default=1.0, gt=0, le=MAX_WEIGHT)
    expert: bool | None = None
    rounds: int | None = Field(default=None, ge=1, le=MAX_ROUNDS)
    scoring: Literal["stones", "publisher"] | None = None


class NetworkConfig(Section):
    architecture: str = Field(default="pair", description="Which of the package's networks. So far there is `pair`.")
    feature_version: int = Field(
        default=1,
        ge=1,
        description="Of the features that it reads. 2 adds the `scoring`; a `mix` of both gets it.",
    )
    custom: CodeName | None = Field(
        default=None, description="Your own network as `module:Class`, in place of `architecture`."
    )
    options: dict[str, Any] = Field(default={}, description="Keyword arguments for the `custom` class.")
    view: Literal["cards", "features"] = Field(default="cards", description="What the `custom` class is given.")
    stone_width: int = Field(default=64, ge=8, le=1024, description="Numbers that describe each stone.")
    move_width: int = Field(
        default=32, ge=16, le=512, multiple_of=16, description="Numbers that describe each legal move."
    )
    blocks: int = Field(default=1, ge=1, le=8, description="Rounds of message passing among moves, cards and stones.")

    @model_validator(mode="after")
    def _custom_is_named(self) -> Self:
        if self.architecture == "custom" and not self.custom:
            raise ValueError("a custom architecture needs its class, as in 'custom: my_module:Network'")
        if self.custom and self.architecture not in ("pair", "custom"):
            raise ValueError("'custom' takes the place of 'architecture', so give only one")
        return self

    @property
    def architecture_in_use(self) -> str:
        return "custom" if self.custom else self.architecture

    @property
    def is_users_code(self) -> bool:
        return self.custom not in (None, SHIPPED_MLP, SHIPPED_SCORER)

    def in_use(self) -> dict[str, Any]:
        """The settings that apply: those of the custom network, or those of ours."""
        custom = {"custom", "options", "view"}
        return self.model_dump(mode="json", include=custom if self.custom else {*type(self).model_fields} - custom)


class MagnetConfig(Section):
    coef: float = Field(default=0.0, ge=0, le=100, description="Weight of the KL divergence to the reference.")
    decay: float = Field(
        default=0.0, ge=0, le=100, description="`coef` falls as the share of the run left, to this power."
    )
    reference: str = Field(default=LAGGED, description="`lagged` for a copy of the learner, `uniform` or a checkpoint.")
    reverse: bool = Field(default=False, description="KL(reference, policy) in place of KL(policy, reference).")
    every: int = Field(default=100_000, ge=1, le=MAX_STEPS, description="Steps between renewals of the `lagged` copy.")

    @property
    def checkpoint(self) -> str | None:
        return self.reference if self.coef and self.reference not in (LAGGED, UNIFORM) else None


class PPOConfig(Section):
    games: int = Field(default=192, ge=1, le=65536, description="Games played side by side in each process.")
    rollout_steps: int = Field(default=48, ge=2, le=4096, description="Steps of each game between updates.")
    epochs: int = Field(default=1, ge=1, le=100, description="Passes over each rollout.")
    minibatch: int = Field(default=512, ge=2, le=65536, description="Steps per gradient step, in each process.")
    sample_share: float = Field(
        default=0.5, ge=0.01, le=1, description="Share of steps trained on in an epoch, large advantages first."
    )
    optimizer: Literal["soap", "adam"] = Field(
        default="soap", description="SOAP is Adam in a rotated basis. `adam` is AdamW."
    )
    learning_rate: float = Field(default=8e-3, gt=0, le=1, description="At the start; it falls linearly.")
    final_learning_rate: float = Field(default=2e-5, ge=0, le=1, description="At the end.")
    weight_decay: float = Field(default=0.0, ge=0, le=1, description="Shrinks the weights, as in AdamW.")
    average: float = Field(
        default=0.0,
        ge=0,
        le=1,
        description="Save and evaluate a mean of the weights, over about this share of the run.",
    )
    entropy_coef: float = Field(default=0.03, ge=0, le=10, description="Entropy bonus at the start.")
    final_entropy_coef: float = Field(default=0.005, ge=0, le=10, description="Entropy bonus at the end.")
    scale_advantages: bool = Field(default=True, description="Divide them by their root mean square in the rollout.")
    gamma: float = Field(default=1.0, ge=0, le=1, description="Discount for each of a player's own steps.")
    gae_lambda: float = Field(default=0.6, ge=0, le=1, description="Lambda of the advantage estimate.")
    value_lambda: float = Field(default=0.75, ge=0, le=1, description="Lambda of the returns that the critic learns.")
    clip: float = Field(default=0.2, gt=0, le=10, description="How far a move's probability ratio may stray from 1.")
    value_coef: float = Field(default=1.0, ge=0, le=100, description="Weight of the value loss.")
    belief_coef: float = Field(default=0.5, ge=0, le=100, description="Weight of the loss for guessing the other hand.")
    max_grad_norm: float = Field(default=1.0, gt=0, le=1000, description="Gradients are scaled down to this norm.")
    loss: Code | None = Field(
        default=None, description="Your own, as `module:function` or `{module:function: {option: value}}`."
    )
    magnet: MagnetConfig = MagnetConfig()

    @property
    def has_own_rule(self) -> bool:
        return self.loss is not None or self.magnet.coef > 0

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        if self.games * self.rollout_steps > MAX_ROLLOUT:
            raise ValueError(f"games times rollout_steps must be at most {MAX_ROLLOUT:,}")
        return self


class OpponentsConfig(Section):
    share: float = Field(default=0.0, ge=0, le=1, description="Share of games played against the pool, not oneself.")
    agents: Members = Field(
        default=(), max_length=64, description="Bots and checkpoints in the pool, each as `name` or `{name: weight}`."
    )
    past: int = Field(default=0, ge=0, le=64, description="Earlier copies of the learner kept in the pool.")
    past_every: int = Field(default=1_000_000, ge=1, le=MAX_STEPS, description="Steps between those copies.")

    @model_validator(mode="after")
    def _pool_is_used(self) -> Self:
        if bool(self.share) != bool(self.agents or self.past):
            raise ValueError("a pool needs both a share above 0 and members, from agents or past")
        if self.share and not (any(self.weights) or self.past):
            raise ValueError("a pool needs a member with a weight above 0")
        return self

    @property
    def names(self) -> list[str]:
        return [member_parts(member)[0] for member in self.agents]

    @property
    def weights(self) -> list[float]:
        return [member_parts(member)[1] for member in self.agents]

    def renamed(self, names: Iterable[str]) -> list[dict[str, float]]:
        """`agents`, with these names and the same weights."""
        return [{name: weight} for name, weight in zip(names, self.weights, strict=True)]


class EvaluationConfig(Section):
    every: int = Field(default=500_000, ge=1, le=MAX_STEPS, description="Steps between evaluations.")
    games: int = Field(default=500, ge=2, le=1_000_000, multiple_of=2, description="Games in each.")
    opponent: str = Field(default="heuristic", description="The agent that `eval_score` is measured against.")
    nash_conv: bool = Field(default=True, description="Log the exact NashConv too, if the `start` can be solved.")


class CheckpointsConfig(Section):
    every: int = Field(default=1_000_000, ge=1, le=MAX_STEPS, description="Steps between checkpoints.")
    keep: int = Field(default=20, ge=0, le=10_000, description="Numbered checkpoints kept, the newest.")


class Config(Section):
    """A run's settings, frozen, as attributes such as `config.ppo.gamma`. docs/reference.md explains each."""

    version: Literal[1] = Field(default=1, description="The version of this format.")
    seed: int = Field(default=0, ge=0, lt=2**63, description="Decides the first weights, the deals and all sampling.")
    total_steps: int = Field(
        default=5_000_000, ge=1, le=MAX_STEPS, description="Decisions to train on, over both seats and all processes."
    )
    max_seconds: float | None = Field(
        default=None, gt=0, description="A time budget. If it runs out before steps do, the schedules follow the clock."
    )
    workers: int = Field(default=1, ge=1, le=256, description="Local processes. Ignored under torchrun.")
    backend: Literal["batch", "aec", "device"] = Field(
        default="batch", description="The environment to train through. `device` keeps the games on the GPU."
    )
    device: Device = Field(default="auto", description="`cpu`, `cuda`, `cuda:N`, or `auto` for a GPU that works.")
    precision: Literal["auto", "float32", "bfloat16"] = Field(
        default="float32",
        description="Of a GPU or a `custom` network in training. `auto` is bfloat16 on hardware that has it.",
    )
    wrappers: tuple[Code, ...] = Field(
        default=(),
        max_length=32,
        description="For `backend: aec`, innermost first: `module:Class` or `{module:Class: {option: value}}`.",
    )
    init_from: str | None = Field(
        default=None, description="A checkpoint to start from. It brings its network's widths."
    )
    start: Start = Field(
        default=None, description="Where every game begins: `small`, `medium`, `large`, `mini`, a position or its file."
    )
    rules: RulesConfig = RulesConfig()
    mix: tuple[VariantConfig, ...] = Field(
        default=(),
        max_length=64,
        description="Variants of the rules to train on, each with any of `expert`, `rounds`, `scoring` and `weight`.",
    )
    network: NetworkConfig = NetworkConfig()
    ppo: PPOConfig = PPOConfig()
    opponents: OpponentsConfig = OpponentsConfig()
    evaluation: EvaluationConfig = EvaluationConfig()
    checkpoints: CheckpointsConfig = CheckpointsConfig()

    @model_validator(mode="after")
    def _start_is_read(self) -> Self:
        """The config keeps the position itself, and takes over the rules that it names."""
        if self.start is not None:
            from schotten_env.core.deals import start_of

            options = with_rules_of_start(self.rules.model_dump(exclude_unset=True) | {"start": self.start})
            start = Rules(**options).start
            del options["start"]
            vars(self).update(start=start, rules=RulesConfig(**options))
            for rules in (self.played(), *(variant for variant, _ in self.variants())):
                start_of(rules)
        return self

    @model_validator(mode="after")
    def _settings_fit_together(self) -> Self:
        if self.wrappers and self.backend != "aec":
            raise ValueError("wrappers need 'backend: aec'")
        others = {
            "network.custom": self.network.custom,
            "opponents": self.opponents.share,
            "ppo.loss": self.ppo.loss,
            "ppo.magnet": self.ppo.magnet.coef,
            "start": self.start is not None,
            "workers": self.workers > 1,
        }
        if self.backend == "device" and (used := [f"'{key}'" for key, is_set in others.items() if is_set]):
            raise ValueError(
                "'backend: device' trains the package's own network by self-play PPO, on whole games and in one "
                f"process. Leave out {' and '.join(used)}, or use 'backend: batch'"
            )
        if len(self.mix) > self.ppo.games:
            raise ValueError("the 'mix' has more variants than there are games. Raise 'ppo.games'")
        is_mixed = self.mix and any(rules != self.played() for rules, _ in self.variants())
        if is_mixed and any(spec.is_for_one_game for spec in _specs(self.opponents.names)):
            raise ValueError("'nash' solves the game of 'rules' alone, so it cannot be an opponent in a 'mix'")
        return self

    @model_validator(mode="after")
    def _features_show_the_scoring(self) -> Self:
        network = self.network
        if self.mixes_scorings() and not network.custom and "feature_version" not in network.model_fields_set:
            vars(self)["network"] = network.model_copy(update={"feature_version": 2})
        return self

    def mixes_scorings(self) -> bool:
        return len({rules.scoring for rules, _ in self.variants() if rules.rounds > 1}) > 1

    def played(self) -> Rules:
        """The rules and the start of the run's evaluations and checkpoints."""
        return Rules(**self.rules.model_dump(), start=self.start)

    def variants(self) -> list[tuple[Rules, float]]:
        """The rules that training games are played by, each with its weight."""
        return [
            (dataclasses.replace(self.played(), **each.model_dump(exclude={"weight"}, exclude_none=True)), each.weight)
            for each in self.mix or [VariantConfig()]
        ]

    def without_effect(self) -> Iterator[tuple[str, str, str]]:
        """Each setting that is not at its default and yet changes nothing, the one that decides that, and why."""
        network = self.network
        checked_elsewhere = {"architecture", "feature_version"}
        for key in sorted(network.model_dump(exclude_defaults=True).keys() - {*network.in_use(), *checked_elsewhere}):
            yield f"network.{key}", "network.custom", f"{'with' if network.custom else 'without'} 'network.custom'"
        if not self.opponents.past and self.opponents.past_every != OpponentsConfig().past_every:
            yield "opponents.past_every", "opponents.past", "without 'opponents.past'"
        magnet = self.ppo.magnet
        for key in sorted(magnet.model_dump(exclude_defaults=True).keys() - {"every"}) if not magnet.coef else ():
            yield f"ppo.magnet.{key}", "ppo.magnet.coef", "without 'ppo.magnet.coef'"
        if not (self.ppo.loss or (magnet.coef and magnet.reference == LAGGED)) and magnet.every != MagnetConfig().every:
            yield "ppo.magnet.every", "ppo.magnet", "without a magnet on the lagged copy, or 'ppo.loss'"

    def users_code(self) -> list[str]:
        """The code from outside this package that a run would import or start."""
        agents = [spec.text for spec in _specs([*self.opponents.names, self.evaluation.opponent]) if spec.runs_code]
        network = [self.network.custom] if self.network.is_users_code else []
        called = [code_parts(each)[0] for each in (*self.wrappers, self.ppo.loss) if each is not None]
        return [str(name) for name in (*network, *called, *agents)]


def _specs(names: Iterable[str]) -> list[Any]:
    from schotten_env.bots.specs import parse_agent  # which loads the engine

    return [parse_agent(name).inner for name in names]


# The classes that a file may name without being trusted.
SHIPPED_MLP = "training.networks.mlp:MLP"
SHIPPED_SCORER = "training.networks.modules:ScorerNetwork"
