"""What is said about a stored run wherever it is listed, shown or exported."""

from datetime import datetime, tzinfo

from agentkit.markup import words
from agentkit.store.runs import RunSummary


def dollars(summary: RunSummary) -> str:
    """A tilde marks a cost that rests on estimated tokens."""
    if summary.cost is None:
        return "unknown"
    if not summary.cost:
        return "$0"
    amount = "<$0.0001" if summary.cost < 0.0001 else f"${summary.cost:,.4f}"
    return "~" * summary.usage.estimated + amount


def short_tokens(summary: RunSummary) -> str:
    usage = summary.usage
    return "~" * usage.estimated + f"{usage.input_tokens + usage.output_tokens:,}"


def moment(when: datetime, zone: tzinfo | None = None) -> str:
    """Without a zone, in this computer's."""
    return f"{when.astimezone(zone):%Y-%m-%d %H:%M}"


def count(number: int) -> str:
    return f"{number:,} run{'' if number == 1 else 's'}"


def facts(summary: RunSummary, zone: tzinfo | None = None) -> dict[str, str]:
    """Plain text, by label."""
    parent = summary.parent
    found = {
        "Run": summary.id,
        "Started": f"{moment(summary.started_at, zone)} {summary.started_at.astimezone(zone):%Z}",
        "Preset": summary.preset,
        "Model": summary.model,
        "Stop mode": summary.stop_mode,
        "Usage": words.tokens(summary.usage),
        "Time": words.seconds(summary.seconds),
        "Cost": dollars(summary),
        "Parent": f"{parent.run_id[:12]}, from step {parent.step + 1}" if parent else "",
        "Rating": f"{summary.rating} of 5" if summary.rating else "",
        "Note": summary.note,
    }
    return {label: text for label, text in found.items() if text}
