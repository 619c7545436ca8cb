"""The game in plain English, for agents that read: rules, positions, and finding the move in an answer."""
