"""Fitting weights to choices, by maximum likelihood.

A choice is a few rows of features, of which some are right. Each row is taken with a chance in proportion to
exp(weights x features), and the fit makes it as likely as it can that a right one is. Ranking a list, following an
edge, and a plain yes or no (against a row of zeros) are all choices, so this one solver fits every table.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

Key = tuple[str, str]
"""A table's name, and a weight's."""


@dataclass(frozen=True, slots=True)
class Choice:
    rows: NDArray[np.float32]
    right: NDArray[np.bool_]
    weight: float = 1.0


class Problem:
    def __init__(
        self, keys: Sequence[Key], fixed: Mapping[Key, float], choices: Sequence[Choice], ridge: float
    ) -> None:
        """`keys` name the rows' columns. `ridge` is the pull of each weight towards 0."""
        self._keys, self._fixed, self._ridge = keys, fixed, ridge
        rows = np.concatenate([choice.rows for choice in choices])
        self._offsets = rows @ np.array([fixed.get(key, 0.0) for key in keys], np.float32)
        self._free = [key for key in keys if key not in fixed]
        self._rows = np.ascontiguousarray(rows[:, [key not in fixed for key in keys]])
        self._right = np.concatenate([choice.right for choice in choices])
        self._sizes = np.array([len(choice.right) for choice in choices])
        self._starts = self._sizes.cumsum() - self._sizes
        self._weights = np.array([choice.weight for choice in choices])
        self._start = np.zeros(len(self._free))
        self._basis = self._whitening(self._start)

    def solve(self, used: NDArray[np.bool_] | None = None) -> dict[Key, float]:
        """The best weights for the choices that are `used`, or for all. Solving for all first makes the rest quick."""
        weights = self._weights if used is None else self._weights * used

        def objective(step: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            loss, gradient = self._loss(self._start + self._basis @ step, weights)
            return loss, self._basis.T @ gradient

        for _ in range(1 if used is not None else 3):
            options = {"maxiter": 12, "gtol": 0.02}
            step = minimize(objective, np.zeros(len(self._free)), jac=True, method="L-BFGS-B", options=options).x
            solution = self._start + self._basis @ step
            if used is None:
                self._start, self._basis = solution, self._whitening(solution)
        return dict(zip(self._free, solution.tolist(), strict=True)) | dict(self._fixed)

    def _chances(self, solution: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Of each row, and for each choice of a right one."""
        scores = (self._rows @ solution.astype(np.float32) + self._offsets).astype(np.float64)
        odds = np.exp(scores - np.maximum.reduceat(scores, self._starts).repeat(self._sizes))
        chances = odds / np.add.reduceat(odds, self._starts).repeat(self._sizes)
        return chances, np.add.reduceat(chances * self._right, self._starts) + 1e-300

    def _loss(self, solution: NDArray[np.float64], weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        chances, right = self._chances(solution)
        pull = (chances - chances * self._right / right.repeat(self._sizes)) * weights.repeat(self._sizes)
        loss = -weights @ np.log(right) + self._ridge * solution @ solution / 2
        return float(loss), pull.astype(np.float32) @ self._rows + self._ridge * solution

    def _whitening(self, solution: NDArray[np.float64]) -> NDArray[np.float64]:
        """A basis in which the loss curves about equally in all directions, so that the search takes few steps."""
        chances = self._chances(solution)[0].astype(np.float32)[:, None]
        means = np.add.reduceat(self._rows * chances, self._starts)
        spread = (self._rows - means.repeat(self._sizes, axis=0)) * np.sqrt(
            chances * self._weights.astype(np.float32).repeat(self._sizes)[:, None]
        )
        curvature = (spread.T @ spread).astype(np.float64) + self._ridge * np.eye(len(solution))
        return np.linalg.inv(np.linalg.cholesky(curvature)).T
