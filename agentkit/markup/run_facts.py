"""The short phrases for lists of runs."""

from datetime import datetime, tzinfo

from agentkit.models.calls import Usage


def dollars(cost: float | None, usage: Usage) -> str:
    """A tilde marks a cost that rests on estimated tokens."""
    if cost is None:
        return "unknown"
    if not cost:
        return "$0"
    return "<$0.0001" if cost < 0.0001 else "~" * usage.estimated + f"${cost:,.4f}"


def short_tokens(usage: Usage) -> str:
    return "~" * usage.estimated + f"{usage.input_tokens + usage.output_tokens:,}"


def moment(when: datetime, zone: tzinfo | None = None) -> str:
    """Without a zone, in this computer's."""
    return f"{when.astimezone(zone):%Y-%m-%d %H:%M}"


def count(number: int) -> str:
    return f"{number:,} run{'' if number == 1 else 's'}"
