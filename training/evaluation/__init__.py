"""Judging agents: matches, intervals and ratings."""
