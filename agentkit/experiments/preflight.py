"""What can be known before an experiment starts: whether it can run, and what it may cost."""

from dataclasses import dataclass
from datetime import UTC, datetime

from agentkit.errors import InputError
from agentkit.experiments.datasets import Dataset
from agentkit.experiments.faults import SettingError
from agentkit.experiments.graders import check_expected
from agentkit.experiments.plan import MAX_RUNS, Plan
from agentkit.experiments.results import token_prices
from agentkit.models.calls import estimate_tokens
from agentkit.presets.prompt import assemble, check_text, input_names
from agentkit.tools.toolbox import side_effect_tools

USUAL_STEPS = 3
_WRITTEN_A_STEP = 60
_ADDED_A_STEP = 150
"""Tokens by which a step's text and its tool's result lengthen the next prompt."""
_JUDGE_TOKENS = 150
_SAMPLE_ROWS = 50


@dataclass(frozen=True)
class Forecast:
    runs: int
    tokens: int
    """Rough: it assumes USUAL_STEPS steps a run."""
    cost: float | None
    """In US dollars; None if a model's price is unknown."""

    @property
    def sentence(self) -> str:
        cost = f" (about ${self.cost:,.2f})" if self.cost and self.cost >= 0.005 else ""
        tokens = int(float(f"{self.tokens:.2g}"))
        return f"{self.runs:,} run{'s' * (self.runs != 1)}, roughly {tokens:,} tokens{cost}."


def tools_needing_consent(plan: Plan) -> list[str]:
    """Those with side effects, if several variants would each run them."""
    names = [side_effect_tools(variant.preset.tools) for variant in plan.variants]
    several = sum(map(bool, names)) > 1
    return sorted({name for each in names for name in each}) if several else []


def check(plan: Plan, dataset: Dataset) -> None:
    if not 0 < (runs := _runs(plan, dataset)) <= MAX_RUNS:
        raise InputError(
            f"That makes {runs:,} runs, and an experiment has 1 to {MAX_RUNS:,}. "
            "Take fewer rows, variants or repeats."
        )
    if (plan.grader == "judge") != bool(plan.judge):
        raise SettingError("The grader judge and a model for it go together.", "--judge MODEL")
    needed = {
        name
        for variant in plan.variants
        for name in input_names(variant.preset)
        if name not in variant.preset.variables and name not in plan.variables
    }
    for number, row in enumerate(dataset.rows, 1):
        if missing := needed and sorted(needed - row.variables.keys()):
            raise SettingError(
                f"{dataset.name}, row {number}: The template uses {{{missing[0]}}}, which has no "
                "value. Fill a column of that name, or give one for all rows.",
                f"--var {missing[0]}=VALUE",
            )
        try:
            for text in (row.question, *row.variables.values()):
                check_text("a cell", text)
            if row.expected:
                check_expected(plan, row.expected)
        except InputError as error:
            raise InputError(f"{dataset.name}, row {number}: {error}") from None


def forecast(plan: Plan, dataset: Dataset) -> Forecast:
    check(plan, dataset)
    sample = dataset.rows[:: max(len(dataset.rows) // _SAMPLE_ROWS, 1)]
    each = len(dataset.rows) * plan.repeats
    loads = [(plan.judge, _JUDGE_TOKENS * _runs(plan, dataset), 0)] if plan.judge else []
    for preset in (variant.preset for variant in plan.variants):
        prompts = (assemble(preset, r.question, {**plan.variables, **r.variables}) for r in sample)
        first = sum(estimate_tokens(prompt.text()) for prompt in prompts) // len(sample)
        steps = min(USUAL_STEPS, preset.max_steps)
        read = sum(first + _ADDED_A_STEP * step for step in range(steps))
        loads.append((preset.model, read * each, _WRITTEN_A_STEP * steps * each))
    cost: float | None = 0.0
    for model, read, written in loads:
        price = token_prices(model, datetime.now(UTC))
        cost = cost + read * price[0] + written * price[1] if price and cost is not None else None
    return Forecast(_runs(plan, dataset), sum(read + written for _, read, written in loads), cost)


def _runs(plan: Plan, dataset: Dataset) -> int:
    return len(dataset.rows) * len(plan.variants) * plan.repeats
