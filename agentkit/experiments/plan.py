"""What an experiment runs and how it is graded. Stored with it, so that it can be resumed."""

from collections.abc import Sequence
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError

from agentkit.errors import InputError
from agentkit.presets.prompt import input_names
from agentkit.presets.schema import Data, Preset, StopMode
from agentkit.presets.validation import describe_errors

MAX_VARIANTS = 24
MAX_RUNS = 1_000_000

GraderName = Literal["auto", "match", "contains", "number", "f1", "regex", "tool", "judge"]
GRADERS: dict[GraderName, str] = {
    "auto": "Numbers where the expected answer is one, else normalised text",
    "match": "The same text, whatever its case, punctuation and articles",
    "contains": "The expected words appear in the answer",
    "number": "The answer states the expected number, and no rival",
    "f1": "Enough words in common (token F1)",
    "regex": "The expected answer is a regular expression found in the answer",
    "tool": "The expected answer names a tool that the agent must ask for",
    "judge": "A model decides whether the answer means the same",
}


class _Checked(Data):
    @classmethod
    def of(cls, **fields: Any) -> Self:
        """Like the constructor, but a bad value raises InputError."""
        try:
            return cls(**fields)
        except ValidationError as error:
            raise InputError(describe_errors("The experiment", error, cls)) from None


class Variant(Data):
    name: str
    preset: Preset


class Plan(_Checked):
    """All that shapes the results. The first variant is the baseline."""

    format: Literal[1] = 1
    variants: Annotated[tuple[Variant, ...], Field(min_length=1, max_length=MAX_VARIANTS)]
    repeats: Annotated[int, Field(ge=1, le=1000)] = 1
    grader: GraderName = "auto"
    min_f1: Annotated[float, Field(gt=0, le=1)] = 0.6
    judge: str | None = None
    """The model that the `judge` grader asks."""
    variables: dict[str, str] = {}
    """Values for the templates' inputs, where a row has none."""
    replay: str | None = None
    """The id of an experiment whose recorded tool results are used."""
    allow_side_effects: bool = False

    @property
    def names(self) -> list[str]:
        return [variant.name for variant in self.variants]

    @property
    def input_names(self) -> list[str]:
        return list(dict.fromkeys(n for v in self.variants for n in input_names(v.preset)))

    @property
    def models(self) -> list[str]:
        judge = [self.judge] if self.judge else []
        return list(dict.fromkeys([*(variant.preset.model for variant in self.variants), *judge]))


class Pace(_Checked):
    """How an experiment is run. It may change on resuming."""

    concurrency: Annotated[int, Field(ge=1, le=256)] | None = None
    """None: 1 with the embedded model, else 4; on a cluster, as many as it has threads."""
    requests_per_minute: Annotated[float, Field(ge=0.1)] | None = None
    token_budget: Annotated[int, Field(ge=1)] | None = None
    cluster: str | None = None
    """The address of a Dask scheduler."""


def cross(
    presets: Sequence[Preset], stops: Sequence[StopMode] = (), models: Sequence[str] = ()
) -> tuple[Variant, ...]:
    """Every preset in every stop mode on every model, each named by what sets it apart."""
    from agentkit.agent.verdict import variant_names

    count = len(presets) * (len(stops) or 1) * (len(models) or 1)
    if not 1 <= count <= MAX_VARIANTS:
        raise InputError(
            f"That makes {count} variants, and an experiment has 1 to {MAX_VARIANTS}. "
            "Choose other presets, stop modes or models."
        )
    changed = [
        preset.changed({"stop_mode": stop, "model": model})
        for preset in presets
        for stop, model in product(stops or [preset.stop_mode], models or [preset.model])
    ]
    names = [changed[0].name] if count == 1 and changed[0].name else variant_names(changed)
    return tuple(Variant(name=n, preset=p) for n, p in zip(names, changed, strict=True))
