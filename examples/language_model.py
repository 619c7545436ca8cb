"""A language model plays a match, and `analyse` judges its moves. Any server with OpenAI's chat interface will do:

    python examples/language_model.py http://localhost:8000/v1 MODEL --games 10 --out runs/model.jsonl

It needs the extra `openai`: pip install -e ".[openai]". For a server that wants a key, add `--key-from` and the name of
the environment variable that holds it. A base game takes about 25 answers. A model that gives no legal move in three
tries forfeits that game, and a server that fails stops the match.
"""

import argparse
import json
import os
import sys
from collections.abc import Callable

import openai

import schotten_env
import training

SOUND_ENDINGS = (None, "stop", "length", "eos", "eos_token", "end_turn")  # as servers give a `finish_reason`


def chat(url: str, model: str, key: str | None, system: str) -> Callable[[str], str]:
    """The function that a `TextAgent` needs. The client waits for a busy server, and tries again."""
    client = openai.OpenAI(base_url=url, api_key=key or "none", max_retries=6)  # never OPENAI_API_KEY unasked

    def ask(prompt: str) -> str:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
        return answer_in(client.chat.completions.with_raw_response.create(model=model, messages=messages).text)

    return ask


def answer_in(body: str) -> str:
    """The model's words. Gateways report some failures with status 200, and those must not count as the model's."""
    try:
        reply = json.loads(body)
        choice = reply["choices"][0]
        content, ending = choice["message"].get("content"), choice.get("finish_reason")
        text = "".join(part["text"] for part in content if part["type"] == "text") if type(content) is list else content
        if not (reply.get("error") or choice.get("error")) and ending in SOUND_ENDINGS:
            if ending == "length":  # the model ran out of tokens, so its last line is a draft
                return ""
            if isinstance(text, str) and (text.strip() or ending == "stop"):
                return text
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise openai.OpenAIError(f"the server's reply holds no answer: {body[:300]!r}")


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
        [result] = training.evaluate(agent, options.vs, options.games, record=options.out, illegal="forfeit")
    except (openai.OpenAIError, schotten_env.SchottenError) as error:
        sys.exit("\n".join([f"The match with {options.url} stopped: {error}", *getattr(error, "__notes__", ())]))
    low, high = result["ci95"]
    print(f"Score against {result['opponent']}: {result['score']:.1%} (95% interval {low:.1%} to {high:.1%})")
    moves, retries, forfeits = (result[key]["agent"] for key in ("moves_by", "retries_by", "illegal_moves_by"))
    print(f"Moves asked for: {moves}. Asked again: {retries}. Games forfeited: {forfeits} of {result['games']}.")

    for player in training.analyse(options.out, effort=options.effort)["players"]:
        if not player["decisions"]:
            continue
        print(f"{player['name']} gives up {100 * player['mean_loss']:.1f} points of winning chance a move. Its worst:")
        for worst in player["worst"][:3]:
            place = f"game {worst['game']}, move {worst['number']}"
            print(f"  {place}: {worst['move']} for {worst['best']}, which cost {100 * worst['loss']:.0f}")
    print(f"To see a game: schotten replay {options.out} --game 1")


if __name__ == "__main__":
    main()
