"""Exact answers for small games: their trees, best responses and equilibria."""
