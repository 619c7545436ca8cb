"""The reference's tables of the two views' observations."""

from schotten_env import observation_layout

OBSERVATION = """## Observation

In the card view, `observation` and `action_mask` are `int8` arrays. The player who is not to move gets a mask of
zeros. An axis of two sides or players is (mine, theirs). `observation_layout()` gives each part's `slice` and
`shape`.

### Base game

{base}

### Tactic game

The parts above, and then these.

{tactic}

### Hidden cards

`state()`, on the PettingZoo environment and `BatchEnv`, gives the mover's observation array and then these. The
starts are the base game's.

{hidden}
"""
FEATURES = """## Feature columns

The feature view's observation is one `float32` array of three parts. An illegal action's row is zeros, and so are
all rows of `moves` in a finished game, or for the player who is not to move.

"I" am the observer. A chance is the quick estimate that `heuristic` plays by. A side's *outs* are the clan cards
that bring it nearer to a colour run, or to cards of one value; an empty side has none. A side *wants* its outs, and
*needs* them when it lacks just one card. A statement is 1 if true and 0 if not, and `/ 21 - 1` says that a number x
is given as x / 21 - 1.

A claimed stone has zeros after `chance`. For a move, "the stone" is where it leaves its card, or takes one away.
The columns from `completes` to `wins_round` are zeros for a move with no stone, and those of its most promising
choice for the play of a ruse.
"""


def shape(part):
    return " x ".join(map(str, part.shape))


def observation():
    base = observation_layout()

    def table(layout, without=()):
        rows = [
            f"| `{name}` | {part.slice.start} | {shape(part)} | {part.high} | {part.meaning} |"
            for name, part in layout.items()
            if name not in without
        ]
        return "\n".join(["| Part | Start | Shape | Highest | Meaning |", "|---|---|---|---|---|", *rows])

    tactic, hidden = table(observation_layout(tactics=True), base), table(observation_layout(hidden=True), base)
    return OBSERVATION.format(base=table(base), tactic=tactic, hidden=hidden)


def feature_columns():
    base, tactic = (observation_layout(view="features", tactics=tactics) for tactics in (False, True))
    lines = [FEATURES]
    for name, part in tactic.items():
        sizes = f"Shape: {shape(part)} in the tactic game. The base game has the first columns: {shape(base[name])}."
        lines += [f"### Columns of {name}", "", sizes, "", "| | Column | Meaning |", "|---|---|---|"]
        lines += [f"| {at} | `{column}` | {part.meanings[at]} |" for at, column in enumerate(part.columns)] + [""]
    return "\n".join(lines)
