"""A game in progress, with no input or output: its turns, undo, claims and hints as data."""
