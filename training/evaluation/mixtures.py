"""The equilibrium of a cross table: the mixture of its agents that none of them beats."""

import numpy as np

from schotten_env.type_aliases import Doubles

_TINY = 1e-10


def equilibrium_mixture(scores: Doubles) -> Doubles:
    """Weights that score at least a half against every column. `scores + scores.T` is all ones.

    The simplex method maximises the sum of y >= 0 under (1 + scores) @ y <= 1, by Bland's rule so that ties cannot make
    it cycle. That is the column player's programme, and in a symmetric game the row player's too.
    """
    count = len(scores)
    tableau = np.block([[1 + scores, np.eye(count), np.ones((count, 1))], [-np.ones(count), np.zeros(count + 1)]])
    basis = np.arange(count, 2 * count)
    while (improving := np.flatnonzero(tableau[-1, :-1] < -_TINY)).size:
        column = tableau[:, improving[0]].copy()
        rows = np.flatnonzero(column[:-1] > _TINY)
        ratios = tableau[rows, -1] / column[rows]
        row = min(rows[ratios <= ratios.min() + _TINY], key=basis.__getitem__)
        pivot = tableau[row] / column[row]
        tableau -= np.outer(column, pivot)
        tableau[row], basis[row] = pivot, improving[0]
    weights = np.bincount(basis, tableau[:-1, -1], 2 * count)[:count]
    weights[weights < _TINY] = 0
    return weights / weights.sum()
