"""Fitting weights to choices, by maximum likelihood.

A choice is a few rows of features, of which some are right. Each row is taken with a chance in proportion to
exp(weights x features), and the fit makes it as likely as it can that a right one is. Ranking a list, following an
edge, and a plain yes or no (against a row of zeros) are all choices, so this one solver fits every table.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Key = tuple[str, str]
"""A table's name, and a weight's."""
Numbers = NDArray[np.float64]

MAX_STEPS = 30
CLOSE_ENOUGH = 0.3
"""The search ends when its next step would gain less log-likelihood than this."""


@dataclass(frozen=True, slots=True)
class Choice:
    rows: NDArray[np.float32]
    right: NDArray[np.bool_]
    weight: float = 1.0


class _Slope(NamedTuple):
    loss: float
    gradient: Numbers
    curvature: Numbers


class Choices:
    """Many choices, laid end to end."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        self._rows = np.concatenate([choice.rows for choice in choices])
        self._right = np.concatenate([choice.right for choice in choices])
        self._sizes = np.array([len(choice.right) for choice in choices])
        self._starts = self._sizes.cumsum() - self._sizes
        self.weights = np.array([choice.weight for choice in choices])

    def slope(self, solution: Numbers) -> _Slope:
        scores = (self._rows @ solution.astype(np.float32)).astype(np.float64)
        odds = np.exp(scores - np.maximum.reduceat(scores, self._starts).repeat(self._sizes))
        chances = odds / np.add.reduceat(odds, self._starts).repeat(self._sizes)
        right = np.add.reduceat(chances * self._right, self._starts) + 1e-300
        shares = chances * self.weights.repeat(self._sizes)
        weighed = self._rows * shares.astype(np.float32)[:, None]
        sums = np.add.reduceat(weighed, self._starts)
        return _Slope(
            float(-self.weights @ np.log(right)),
            (shares * (1 - self._right / right.repeat(self._sizes))).astype(np.float32) @ self._rows,
            weighed.T @ self._rows - (sums.T / self.weights) @ sums,
        )


class Problem:
    """Choices in groups, any of which can be left out."""

    def __init__(
        self,
        keys: Sequence[Key],
        groups: Mapping[Hashable, Choices],
        fixed: Mapping[Key, float],
        prior: Mapping[Key, float],
        ridge: float,
    ) -> None:
        """`keys` name the rows' columns. `ridge` is the pull of each weight towards its `prior`, or towards 0."""
        self._keys, self._groups, self._ridge = keys, groups, ridge
        self._free = np.array([key not in fixed for key in keys])
        self._prior = np.array([fixed.get(key, prior.get(key, 0.0)) for key in keys])
        self._best, self._slopes = self._search(self._prior, self._slopes_at(self._prior, list(groups)))

    def solve(self, used: Callable[[Hashable], bool] = lambda _: True) -> dict[Key, float]:
        """The best weights for the groups that are `used`. The search starts from the best for all, so it is short."""
        solution, _ = self._search(self._best, {name: each for name, each in self._slopes.items() if used(name)})
        return dict(zip(self._keys, solution.tolist(), strict=True))

    def _slopes_at(self, solution: Numbers, names: Sequence[Hashable]) -> dict[Hashable, _Slope]:
        return {name: self._groups[name].slope(solution) for name in names}

    def _search(self, solution: Numbers, slopes: dict[Hashable, _Slope]) -> tuple[Numbers, dict[Hashable, _Slope]]:
        """Newton's method. A long step is shortened, since the curvature holds only nearby."""
        for _ in range(MAX_STEPS):
            gradient = sum((each.gradient for each in slopes.values()), self._ridge * (solution - self._prior))
            curvature = sum((each.curvature for each in slopes.values()), self._ridge * np.eye(len(solution)))
            step = np.zeros(len(solution))
            step[self._free] = np.linalg.solve(curvature[np.ix_(self._free, self._free)], gradient[self._free])
            if step @ gradient < CLOSE_ENOUGH:
                break
            solution = solution - step / max(1.0, float(np.abs(step).max()) / 2)
            slopes = self._slopes_at(solution, list(slopes))
        return solution, slopes
