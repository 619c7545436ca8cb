"""A program for `exec:`. It plays its first legal move, and at the third does what its argument says."""

import json
import os
import subprocess
import sys
import time

fault = sys.argv[1]
if len(sys.argv) > 2:
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])  # which holds stdout open
    with open(sys.argv[2], "a", encoding="utf-8") as pids:
        print(os.getpid(), child.pid, file=pids)
if fault == "heuristic":
    import schotten_env

    bot = schotten_env.make_bot("heuristic")

for number, line in enumerate(sys.stdin, 1):
    request = json.loads(line)
    move = request["legal_moves"][0]
    if fault == "heuristic":
        move = schotten_env.move_text(bot.act(schotten_env.Game.from_dict(request["position"]).observe(0)))
    elif fault == "chatty":
        print("x" * 100_000, file=sys.stderr)
        move = f'\ufeff"{move.lower()}"\r'
    elif number == 3 and fault != "none":
        print("last \x1b words", file=sys.stderr, flush=True)
        if fault == "noisy crash":
            print("Segmentation fault", flush=True)
            time.sleep(0.4)
            os._exit(3)
        if fault == "crash":
            sys.exit(3)
        if fault == "hang":
            time.sleep(600)
        while fault == "flood":
            sys.stdout.write("y" * 1000)
        move = {"noise": f"thinking...\n{move}", "illegal": "draw clan"}[fault]
    sys.stdout.buffer.write(f"{move}\n".encode())
    sys.stdout.flush()
