"""Conditions on an experiment's results, for a build that must pass or fail."""

from collections.abc import Iterator
from dataclasses import dataclass

from agentkit.experiments.results import Results

DEFAULT_MARGIN = 0.05


@dataclass(frozen=True)
class Gates:
    """Thresholds hold for every variant, and are shares from 0 to 1."""

    min_accuracy: float | None = None
    max_fabrication_rate: float | None = None
    no_worse: bool = False
    """No later variant is less accurate than the first by the test, or by more than `margin`."""
    margin: float = DEFAULT_MARGIN

    def failures(self, results: Results) -> list[str]:
        """One sentence for each condition that is not met. What was not measured does not pass."""
        return list(self._failures(results))

    def _failures(self, results: Results) -> Iterator[str]:
        least, most = self.min_accuracy, self.max_fabrication_rate
        for variant in results.variants:
            accuracy, invented = variant.value("accuracy"), variant.value("fabrication_rate")
            if least is not None and (accuracy is None or accuracy < least):
                yield f"“{variant.name}”: accuracy is {_share(accuracy)}; {least:.1%} is the least."
            if most is not None and (invented is None or invented > most):
                yield (
                    f"“{variant.name}”: the fabrication rate is {_share(invented)}; "
                    f"{most:.1%} is the most."
                )
        if self.no_worse and not results.comparisons:
            yield "There is no second variant to hold against the baseline."
        for pair in results.comparisons if self.no_worse else ():
            if pair.difference is None or pair.verdict == "lower":
                yield pair.sentence
            elif pair.difference < -self.margin:
                yield (
                    f"“{pair.variant}” is {-pair.difference * 100:.1f} points below the "
                    f"baseline; the margin is {self.margin * 100:.1f}."
                )


def _share(value: float | None) -> str:
    return "unknown" if value is None else f"{value:.1%}"
