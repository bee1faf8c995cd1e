"""Each later variant against the first, on the same rows, put in a plain sentence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from agentkit.experiments import statistics
from agentkit.experiments.statistics import ALPHA, Sums

Measure = Literal["accuracy", "fabrication_rate"]
Verdict = Literal["higher", "lower", "same", "too-few-rows"]

SAME_WITHIN = 0.05
_WORDS = {
    "accuracy": {
        "higher": "{variant} is more accurate than {baseline}",
        "lower": "{variant} is less accurate than {baseline}",
        "same": "{variant} is about as accurate as {baseline}",
        "too-few-rows": "Too few rows to tell whether {variant} or {baseline} is more accurate",
    },
    "fabrication_rate": {
        "higher": "{variant} invents results more often than {baseline}",
        "lower": "{variant} invents results less often than {baseline}",
        "same": "{variant} invents results about as often as {baseline}",
        "too-few-rows": "Too few rows to tell whether {variant} or {baseline} invents more",
    },
}


@dataclass(frozen=True)
class Comparison:
    measure: Measure
    variant: str
    baseline: str
    rows: int = 0
    """Rows on which both have a result."""
    dropped: int = 0
    """Pairs left out because only one of the two has a result."""
    difference: float | None = None
    """The variant's share less the baseline's."""
    interval: tuple[float, float] | None = None
    p_value: float | None = None
    """Corrected for the number of comparisons."""
    uncorrected_p_value: float | None = None
    verdict: Verdict = "too-few-rows"
    sentence: str = ""


def compare(measure: Measure, names: Sequence[str], scores: Sums) -> list[Comparison]:
    """`scores[variant, row, repeat]` is 1, 0, or NaN where there is no result."""
    pairs = [
        _paired(Comparison(measure, name, names[0]), own, scores[0])
        for name, own in zip(names[1:], scores[1:], strict=True)
    ]
    raw = [1.0 if pair.uncorrected_p_value is None else pair.uncorrected_p_value for pair in pairs]
    return [
        _concluded(pair, p_value, corrected=len(pairs) > 1)
        for pair, p_value in zip(pairs, statistics.holm(raw), strict=True)
    ]


def _paired(comparison: Comparison, own: Sums, baseline: Sums) -> Comparison:
    gains = own - baseline
    totals, counts = np.nansum(gains, axis=1), np.isfinite(gains).sum(axis=1).astype(float)
    comparison = replace(comparison, dropped=int((np.isnan(own) != np.isnan(baseline)).sum()))
    if not counts.any():
        return comparison
    difference, low, high = statistics.paired_difference(totals, counts)
    return replace(
        comparison,
        rows=int(np.count_nonzero(counts)),
        difference=difference,
        interval=(low, high),
        uncorrected_p_value=statistics.sign_flip_test(totals),
    )


def _concluded(pair: Comparison, p_value: float, corrected: bool) -> Comparison:
    words, names = _WORDS[pair.measure], {"variant": f"“{pair.variant}”"}
    names["baseline"] = f"“{pair.baseline}”"
    if pair.difference is None or pair.interval is None:
        opening = words["too-few-rows"].format_map(names)
        return replace(pair, sentence=f"{opening}: no row has a result for both.")
    low, high = pair.interval
    verdict: Verdict = "same" if max(-low, high) <= SAME_WITHIN else "too-few-rows"
    if p_value < ALPHA:
        verdict = "higher" if pair.difference > 0 else "lower"
    chance = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    sentence = (
        f"{words[verdict].format_map(names)}: {pair.difference * 100:+.1f} points on "
        f"{pair.rows:,} row{'s' * (pair.rows != 1)} (95% interval {low * 100:+.1f} to "
        f"{high * 100:+.1f}; {'corrected ' * corrected}{chance})."
    )
    if pair.dropped:
        sentence += f" Pairs left out for lack of one result: {pair.dropped:,}."
    return replace(pair, p_value=p_value, verdict=verdict, sentence=sentence)
