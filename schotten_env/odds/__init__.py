"""Quick estimates of who will win each stone. Internal.

`heuristic-v1` and version 1 of the network's features are built on these, so their results must never change.
"""
