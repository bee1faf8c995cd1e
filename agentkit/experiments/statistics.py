"""Intervals and tests in which the row, never the repeat, is the independent unit.

Each function takes per-row sums: `totals[i]` adds a measure up over the `counts[i]` runs of row i.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln, stdtrit

ALPHA = 0.05
_Z = 1.959963984540054

Sums = NDArray[np.float64]


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, which is None where one row is all there is to go on."""

    value: float
    low: float | None
    high: float | None


def share(totals: Sums, counts: Sums) -> Estimate | None:
    """Wilson's interval, on as many runs as the repeats are worth."""
    rows, runs = int(np.count_nonzero(counts)), float(counts.sum())
    if not rows:
        return None
    value, variance = _ratio(totals, counts)
    worth = value * (1 - value) / variance if variance > 1e-18 else rows
    size = min(max(worth, rows), runs)
    centre = (value * size + _Z**2 / 2) / (size + _Z**2)
    reach = _Z * math.sqrt(size * value * (1 - value) + _Z**2 / 4) / (size + _Z**2)
    low = 0.0 if value == 0 else centre - reach
    return Estimate(value, low, 1.0 if value == 1 else centre + reach)


def mean(totals: Sums, counts: Sums) -> Estimate | None:
    """Student's interval over rows, for a measure that cannot be negative."""
    rows = int(np.count_nonzero(counts))
    if not rows:
        return None
    value, variance = _ratio(totals, counts)
    if rows == 1:
        return Estimate(value, None, None)
    reach = float(stdtrit(rows - 1, 1 - ALPHA / 2)) * math.sqrt(variance * rows / (rows - 1))
    return Estimate(value, max(value - reach, 0.0), value + reach)


def paired_difference(totals: Sums, counts: Sums) -> tuple[float, float, float]:
    """The difference of two shares and its interval, where `totals` are wins less losses.

    Bonett and Price's interval: one more row won and one more lost keep it honest on few rows.
    """
    typical = counts.sum() / np.count_nonzero(counts)
    centre, variance = _ratio(
        np.append(totals, [typical, -typical]), np.append(counts, [typical, typical])
    )
    value, reach = float(totals.sum() / counts.sum()), _Z * math.sqrt(variance)
    return value, max(centre - reach, -1.0), min(centre + reach, 1.0)


def sign_flip_test(totals: Sums) -> float:
    """The exact two-sided p-value, over every way to swap the two variants in whole rows.

    With one repeat each total is -1, 0 or 1, and this is McNemar's exact test.
    """
    sizes, numbers = np.unique(np.abs(totals[totals != 0]).astype(int), return_counts=True)
    chances, lowest = np.ones(1), 0  # chances[k]: that the rows won add up to lowest + k.
    for size, number in zip(sizes, numbers, strict=True):
        won = np.arange(number + 1)
        ways = gammaln(number + 1) - gammaln(won + 1) - gammaln(number - won + 1)
        spread = np.zeros(size * number + 1)
        spread[::size] = np.exp(ways - number * math.log(2))
        # Tails too thin for a float are dropped, which keeps the work small on many rows.
        lowest += int(np.flatnonzero(spread)[0])
        chances = np.convolve(chances, np.trim_zeros(spread))
    lesser = int(min(totals[totals > 0].sum(), -totals[totals < 0].sum()))
    return min(2 * float(chances[: max(lesser - lowest + 1, 0)].sum()), 1.0)


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjusted so that the chance of any false alarm among them stays at the level of one."""
    adjusted, highest = list(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min((len(p_values) - rank) * p_values[place], 1.0))
        adjusted[place] = highest
    return adjusted


def _ratio(totals: Sums, counts: Sums) -> tuple[float, float]:
    """The mean per run, and its variance with rows as clusters."""
    value = float(totals.sum() / counts.sum())
    return value, float(np.square(totals - value * counts).sum() / counts.sum() ** 2)
