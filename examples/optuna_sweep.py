"""An Optuna sweep that prunes: the callback reports each score, and stops a trial by raising.

python examples/optuna_sweep.py [--trials 12] [--steps 100000] [--workers 1] [--out runs/sweep]
"""

import argparse
from pathlib import Path

import optuna

import training

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--trials", type=int, default=12)
parser.add_argument("--steps", type=int, default=100_000)
parser.add_argument("--workers", type=int, default=1)
parser.add_argument("--out", type=Path, default=Path("runs/sweep"))
args = parser.parse_args()


def objective(trial: optuna.Trial) -> float:
    scores = []

    def report(row: dict[str, float]) -> None:
        if "eval_score" in row:
            scores.append(row["eval_score"])
            trial.report(row["eval_score"], int(row["step"]))
            if trial.should_prune():
                raise optuna.TrialPruned  # the run saves and stops, and `train` raises this

    settings = {
        "total_steps": args.steps,
        "workers": args.workers,
        "evaluation": {"every": args.steps // 4, "games": 300},
        "ppo.learning_rate": trial.suggest_float("ppo.learning_rate", 1e-4, 3e-2, log=True),
        "ppo.entropy_coef": trial.suggest_float("ppo.entropy_coef", 1e-3, 0.3, log=True),
    }
    training.train("smoke", args.out / f"trial-{trial.number}", settings, callback=report, progress=False)
    return scores[-1]


pruner = optuna.pruners.MedianPruner(n_startup_trials=3)
study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=0), pruner=pruner)
study.optimize(objective, n_trials=args.trials)

pruned = study.get_trials(states=[optuna.trial.TrialState.PRUNED])
print(
    f"Pruned {len(pruned)} of {args.trials} trials. The best is number {study.best_trial.number}: {study.best_params}"
)
[result] = training.evaluate(args.out / f"trial-{study.best_trial.number}")  # its own score picked it, so is too high
print("On fresh deals: {score:.1%} (95% interval {ci95[0]:.1%} to {ci95[1]:.1%})".format_map(result))
