"""Behaviour cloning: record the champion's games, fit a small network to its moves, and score that.

    python examples/clone_champion.py [--games 2000] [--out runs/clone]

It takes about a minute, and 1.5 GB of memory.
"""

import argparse
from pathlib import Path

import numpy as np
import torch

import training

MINIBATCH = 256


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--epochs", type=int, default=6)
    parser.add_argument("--out", type=Path, default=Path("runs/clone"), help="a new folder")
    options = parser.parse_args(arguments)

    # Playing only its best move, the champion would play the same game twice from each deal.
    training.evaluate(
        "sample:champion-v2", "sample:champion-v2", options.games, seed=1, record=options.out / "games.jsonl"
    )
    training.write_dataset(options.out / "games.jsonl", options.out / "games.npz", view="features")
    with np.load(options.out / "games.npz") as arrays:
        data = {name: torch.from_numpy(array) for name, array in arrays.items()}

    torch.manual_seed(0)
    module, rows = training.MoveScorer(), len(data["action"])
    optimizer = torch.optim.Adam(module.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, options.epochs * -(-rows // MINIBATCH))
    for epoch in range(1, options.epochs + 1):
        agreed = 0
        for batch in torch.randperm(rows).split(MINIBATCH):
            logits, values = module(data["observation"][batch], data["action_mask"][batch])
            loss = torch.nn.functional.cross_entropy(logits, data["action"][batch])
            loss += torch.nn.functional.mse_loss(values, data["result"][batch].float())
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            agreed += int((logits.argmax(1) == data["action"][batch]).sum())
        print(f"Epoch {epoch}: it picks the recorded move in {agreed / rows:.1%} of {rows:,} decisions")

    training.save_module(module, options.out / "clone.safetensors")
    [result] = training.evaluate(options.out / "clone.safetensors", "heuristic", games=2000, seed=2)
    low, high = result["ci95"]
    print(f"Score against heuristic in 2,000 games: {result['score']:.1%} (95% interval {low:.1%} to {high:.1%})")


if __name__ == "__main__":
    main()
