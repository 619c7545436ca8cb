"""The processes of a run: their devices, how they are started, and what they tell each other."""
