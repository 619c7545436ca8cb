"""One training run: its request, loop, folder, saves, resuming and log."""
