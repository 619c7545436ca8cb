"""A language model plays a match, and `analyse` judges its moves. Any server with OpenAI's chat interface will do:

    python examples/language_model.py http://localhost:8000/v1 MODEL --games 10 --out runs/model.jsonl

For a server that wants a key, add `--key-from` and the name of the environment variable that holds it.
A base game takes about 25 answers.
"""

import argparse
import json
import os
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable

import schotten_env
import training

BUSY = (429, 500, 502, 503, 504)
PAUSES = (1, 4, 16, 60)  # seconds before each new attempt


def chat(url: str, model: str, key: str | None, system: str) -> Callable[[str], str]:
    """The function that a `TextAgent` needs."""

    def ask(prompt: str) -> str:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
        body = json.dumps({"model": model, "messages": messages}).encode()
        request = urllib.request.Request(f"{url}/chat/completions", body, {"Content-Type": "application/json"})
        if key:
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        reply = patiently(request)
        try:
            choice = json.loads(reply)["choices"][0]
            return "" if choice.get("finish_reason") == "length" else choice["message"]["content"] or ""
        except (ValueError, LookupError, TypeError, AttributeError):
            raise OSError(f"that is no chat completion: {reply[:200]!r}") from None

    return ask


def patiently(request: urllib.request.Request) -> bytes:
    pauses = list(PAUSES)
    while True:
        try:
            with urllib.request.urlopen(request, timeout=600) as response:
                return response.read()
        except urllib.error.HTTPError as error:
            if error.code not in BUSY or not pauses:
                raise OSError(f"{error}: {error.read(200)!r}") from None
        except (ConnectionResetError, TimeoutError):
            if not pauses:
                raise
        time.sleep(pauses.pop(0))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("url", help="the server's address, without /chat/completions")
    parser.add_argument("model")
    parser.add_argument("--key-from", metavar="VARIABLE")
    parser.add_argument("--vs", default="noisy:0.5:heuristic", metavar="AGENT")
    parser.add_argument("--games", type=int, default=10)
    parser.add_argument("--tactics", action="store_true")
    parser.add_argument("--concurrency", type=int, default=8, help="requests at a time")
    parser.add_argument("--effort", type=float, default=1.0, help="of the analysis")
    parser.add_argument("--out", default="runs/language-model.jsonl", help="a new file for the games")
    options = parser.parse_args(arguments)
    if not options.url.startswith(("http://", "https://")):
        parser.error("the address must begin with http:// or https://")
    if options.key_from and options.key_from not in os.environ:
        parser.error("--key-from takes the name of an environment variable, and there is none of that name")

    key = os.environ[options.key_from].strip() if options.key_from else None
    ask = chat(options.url.rstrip("/"), options.model, key, schotten_env.rules_text(tactics=options.tactics))
    try:
        agent = {options.model: schotten_env.TextAgent(ask, concurrency=options.concurrency, tactics=options.tactics)}
        [result] = training.evaluate(agent, options.vs, options.games, record=options.out, illegal="random")
    except (OSError, schotten_env.SchottenError) as error:
        sys.exit("\n".join([f"The match with {options.url} stopped: {error}", *getattr(error, "__notes__", ())]))
    low, high = result["ci95"]
    print(f"Score against {result['opponent']}: {result['score']:.1%} (95% interval {low:.1%} to {high:.1%})")
    print(f"Turns without a legal answer, in which a random move was played: {result['illegal_moves']}")

    for player in training.analyse(options.out, effort=options.effort)["players"]:
        print(f"{player['name']} gives up {100 * player['mean_loss']:.1f} points of winning chance a move. Its worst:")
        for worst in player["worst"][:3]:
            place = f"game {worst['game']}, move {worst['number']}"
            print(f"  {place}: {worst['move']} for {worst['best']}, which cost {100 * worst['loss']:.0f}")
    print(f"To see a game: schotten replay {options.out} --game 1")


if __name__ == "__main__":
    main()
