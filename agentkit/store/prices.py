"""What runs cost, in US dollars. None means unknown; only a known price gives zero.

Cost is worked out when it is shown, never during a run, so a price that the user sets also holds
for earlier runs. Discounts for cached prompts are not counted.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from sqlalchemy import delete, select

from agentkit.agent.records import Run
from agentkit.errors import InputError
from agentkit.store import database, location, tables

_PROVIDERS = {
    "azure_openai": "azure",
    "bedrock": "aws",
    "bedrock_converse": "aws",
    "google_genai": "google",
    "google_vertexai": "google",
    "mistralai": "mistral",
    "xai": "x-ai",
}
"""LangChain's names for providers that the price library calls otherwise."""


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float


def set_price(model: str, price: Price | None) -> None:
    """The user's price for a model, named as in a preset. None removes it."""
    if price and not all(math.isfinite(n) and n >= 0 for n in (price.input, price.output)):
        raise InputError("A price is a number of dollars, zero or more, for a million tokens.")
    with database.writing() as connection:
        if price:
            database.upsert(connection, tables.prices, [{"model": model, **vars(price)}])
        else:
            connection.execute(delete(tables.prices).where(tables.prices.c.model == model))


def user_prices() -> dict[str, Price]:
    if not location.exists():
        return {}
    with database.reading() as connection:
        rows = connection.execute(select(tables.prices).order_by(tables.prices.c.model))
        return {row.model: Price(row.input, row.output) for row in rows}


def call_tokens(run: Run) -> list[tuple[int, int]]:
    """The input and output tokens of each call that this run paid for."""
    calls = (c for s in run.steps for c in (*([] if s.inherited else [s]), *s.nested))
    return [(call.usage.input_tokens, call.usage.output_tokens) for call in calls]


def run_cost(run: Run, own: Mapping[str, Price] | None = None) -> float | None:
    """When pricing many runs, read `user_prices()` once and pass it as `own`."""
    own = user_prices() if own is None else own
    return cost(run.preset.model, call_tokens(run), run.started_at, own)


def cost(
    model: str, calls: Iterable[tuple[int, int]], when: datetime, own: Mapping[str, Price]
) -> float | None:
    """`calls` holds each call's input and output tokens; `own` comes before the price library."""
    if price := own.get(model):
        return sum(read * price.input + written * price.output for read, written in calls) / 1e6
    if model.partition(":")[0] == "embedded":
        return 0.0
    minute = when.replace(second=0, microsecond=0)
    if not _listed_cost(model, 1, 1, minute):
        return None
    costs = [_listed_cost(model, read, written, minute) for read, written in calls]
    return None if None in costs else math.fsum(filter(None, costs))


@lru_cache(maxsize=4096)
def _listed_cost(model: str, read: int, written: int, when: datetime) -> float | None:
    import genai_prices

    provider, _, name = model.partition(":")
    provider = _PROVIDERS.get(provider, provider)
    try:
        found = genai_prices.calc_price(
            genai_prices.Usage(input_tokens=read, output_tokens=written),
            name,
            provider_id=provider,
            genai_request_timestamp=when,
        )
    except (LookupError, ValueError):
        return None
    # The library also matches on part of a name, which would price a connection called my-openai.
    return float(found.total_price) if found.provider.id == provider else None
