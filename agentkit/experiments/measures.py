"""What is reported for each variant."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    label: str
    column: str
    """The column of a run's score that it averages."""
    style: str = "{:.1%}"

    @property
    def is_share(self) -> bool:
        return "%" in self.style


MEASURES = {
    "accuracy": Measure("Accuracy", "correct"),
    "fabrication_rate": Measure("Runs that invent a result", "invented"),
    "contradiction_rate": Measure("Inventions that the tool contradicts", "contradicted"),
    "format_failure_rate": Measure("Runs with a format failure", "format_failure"),
    "steps": Measure("Steps per run", "steps", "{:.1f}"),
    "tokens": Measure("Tokens per run", "tokens", "{:,.0f}"),
    "tokens_past_stop": Measure("Tokens past the stop per run", "tokens_past_stop", "{:,.0f}"),
    "cost": Measure("Cost per run", "cost", "${:.5f}"),
    "seconds": Measure("Seconds per run", "seconds", "{:.2f}"),
}
