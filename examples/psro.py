"""Policy-space response oracles (Lanctot and others, 2017) on the start `small`.

    python examples/psro.py --out runs/psro

Each round trains a response to the population's equilibrium mixture, and adds it to the population.
"""

import argparse
from pathlib import Path

import training

RESPONSE = {
    "start": "small",
    "network": {"stone_width": 32, "move_width": 32},
    "ppo": {"games": 1024, "rollout_steps": 12, "gae_lambda": 1, "entropy_coef": 0.1, "final_entropy_coef": 0.01},
    "evaluation": {"every": 10**9, "nash_conv": False},
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/psro"))
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--steps", type=int, default=1_000_000, help="to train each response")
    parser.add_argument("--games", type=int, default=20_000, help="in each pairing")
    options = parser.parse_args(arguments)
    population, mixture = ["random"], {"random": 1.0}
    print(f"At the start: NashConv {training.nash_conv(mixture, 'small', progress=False):.4f}")
    for number in range(1, options.rounds + 1):
        league = {"opponents.share": 1, "opponents.agents": mixture, "total_steps": options.steps, "seed": number}
        run = training.train(RESPONSE, options.out / f"round-{number}", league, auto_resume=True, progress=False)
        population.append(f"sample:{run}")
        mixture = training.tournament(population, options.games, start="small", progress=False)["nash"]
        weights = " ".join(f"{weight:.2f}" for weight in mixture.values())
        print(f"Round {number}: NashConv {training.nash_conv(mixture, 'small', progress=False):.4f}, weights {weights}")


if __name__ == "__main__":
    main()
