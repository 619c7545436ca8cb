"""What the best move is, and where a game was lost."""
