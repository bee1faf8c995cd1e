"""An experiment's figures, worked out from the few columns that are stored for each run."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any

import numpy as np

from agentkit.experiments import statistics
from agentkit.experiments.comparisons import Comparison, compare
from agentkit.experiments.measures import MEASURES
from agentkit.experiments.plan import Variant
from agentkit.experiments.state import Experiment
from agentkit.experiments.statistics import Estimate, Sums
from agentkit.store import experiments as store
from agentkit.store import prices

_COLUMNS = (
    *("outage", "correct", "invented", "checked", "contradicted", "format_failure", "steps"),
    *("input_tokens", "output_tokens", "tokens_past_stop", "estimated", "seconds"),
)
_PRICED_TOKENS = 1000
_NEVER_RECORDED = ("calculator", "llm-math", "reverse", "length", "canned")


@dataclass(frozen=True)
class VariantResult:
    name: str
    runs: int
    """All that ended, outages included."""
    outages: int
    graded: int
    inventions_checked: int
    """Invented results that could be held against the real tool's."""
    tokens_estimated: bool
    estimates: dict[str, Estimate | None]
    """By the keys of MEASURES. None: there was nothing to measure."""

    def value(self, measure: str) -> float | None:
        estimate = self.estimates[measure]
        return estimate.value if estimate else None

    def text(self, measure: str, interval: bool = True) -> str:
        """Such as `40.0% (27.6% to 53.8%)`."""
        estimate, show = self.estimates[measure], MEASURES[measure].style.format
        if estimate is None:
            return "–"
        value = "~" * (self.tokens_estimated and measure == "tokens") + show(estimate.value)
        if estimate.low == estimate.high or not interval:
            return value
        return f"{value} ({show(estimate.low)} to {show(estimate.high)})"

    def to_data(self) -> dict[str, Any]:
        data = {key: value for key, value in vars(self).items() if key != "estimates"}
        intervals = {
            key: [estimate.low, estimate.high] if estimate and estimate.low is not None else None
            for key, estimate in self.estimates.items()
        }
        return data | {key: self.value(key) for key in MEASURES} | {"intervals": intervals}


@dataclass(frozen=True)
class Results:
    experiment: Experiment
    variants: list[VariantResult]
    comparisons: list[Comparison]
    """Of accuracy: each later variant against the first."""
    fabrication_comparisons: list[Comparison]
    notes: list[str]
    """What a reader must know before trusting the figures."""

    @property
    def sentences(self) -> list[str]:
        """The verdicts, without those on a measure that had nothing to show."""
        graded = any(variant.graded for variant in self.variants)
        invented = any(variant.value("fabrication_rate") for variant in self.variants)
        pairs = self.comparisons * graded + self.fabrication_comparisons * invented
        return [pair.sentence for pair in pairs]

    def to_data(self) -> dict[str, Any]:
        experiment = self.experiment
        return {
            "format": 1,
            **experiment.to_data(),
            "variants": [variant.to_data() for variant in self.variants],
            "comparisons": [asdict(pair) for pair in self.comparisons],
            "fabrication_comparisons": [asdict(pair) for pair in self.fabrication_comparisons],
            "notes": self.notes,
            "plan": experiment.plan.model_dump(mode="json"),
        }


def results_of(experiment: Experiment) -> Results:
    plan = experiment.plan
    shape = len(_COLUMNS), len(plan.variants), experiment.rows, plan.repeats
    table = np.full(shape, np.nan)
    for chunk in store.columns(experiment.id, ("variant", "row", "repeat", *_COLUMNS)):
        values = np.array(chunk, dtype=float).T
        variant, row, repeat = values[:3].astype(int)
        table[:, variant, row, repeat] = values[3:]
    columns = dict(zip(_COLUMNS, table, strict=True))
    for name, column in columns.items():
        if name != "outage":
            column[columns["outage"] == 1] = np.nan
    variants = [
        _variant(experiment, variant, {key: column[place] for key, column in columns.items()})
        for place, variant in enumerate(plan.variants)
    ]
    return Results(
        experiment,
        variants,
        compare("accuracy", plan.names, columns["correct"]),
        compare("fabrication_rate", plan.names, columns["invented"]),
        _notes(experiment, variants),
    )


def token_prices(model: str, when: datetime) -> tuple[float, float] | None:
    """The dollars for one token read and one written, if they are known."""
    own = prices.user_prices()
    calls = (_PRICED_TOKENS, 0), (0, _PRICED_TOKENS)
    read, written = (prices.cost(model, [call], when, own) for call in calls)
    if read is None or written is None:
        return None
    return read / _PRICED_TOKENS, written / _PRICED_TOKENS


def _variant(experiment: Experiment, variant: Variant, columns: dict[str, Sums]) -> VariantResult:
    read, written = columns["input_tokens"], columns["output_tokens"]
    price = token_prices(variant.preset.model, experiment.created_at) or (np.nan, np.nan)
    columns |= {"tokens": read + written, "cost": read * price[0] + written * price[1]}
    estimates = {}
    for key, measure in MEASURES.items():
        values = columns[measure.column]
        counted = columns["checked"] if key == "contradiction_rate" else np.isfinite(values)
        method = statistics.share if measure.is_share else statistics.mean
        estimates[key] = method(np.nansum(values, axis=1), np.nansum(counted, axis=1, dtype=float))
    return VariantResult(
        variant.name,
        runs=int(np.isfinite(columns["outage"]).sum()),
        outages=int(np.nansum(columns["outage"])),
        graded=int(np.isfinite(columns["correct"]).sum()),
        inventions_checked=int(np.nansum(columns["checked"])),
        tokens_estimated=bool(np.nansum(columns["estimated"])),
        estimates=estimates,
    )


def _notes(experiment: Experiment, variants: list[VariantResult]) -> list[str]:
    notes = []
    runs, outages = (sum(getattr(v, field) for v in variants) for field in ("runs", "outages"))
    if runs < experiment.total:
        notes.append(f"Only {runs:,} of {experiment.total:,} runs have ended.")
    if outages:
        notes.append(
            f"Runs that met an outage of the service: {outages:,}. They count as neither right "
            "nor wrong, and resuming runs them again."
        )
    if ungraded := runs - outages - sum(variant.graded for variant in variants):
        notes.append(f"Runs with no expected answer, and so no grade: {ungraded:,}.")
    if experiment.plan.replay and (fresh := store.fresh_results(experiment.id)):
        notes.append(f"Tool calls that the recording lacked, and that ran for real: {fresh:,}.")
    uses = {tool.use for variant in experiment.plan.variants for tool in variant.preset.tools}
    if experiment.pace.cluster and not uses.issubset(_NEVER_RECORDED):
        notes.append(
            "On a cluster, tool results are neither recorded nor shared, so variants may have "
            "seen different results for the same call."
        )
    return notes
