"""Experiments: their rows, each run's score, and recorded tool results."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_COUNTS = (
    "outage invented checked contradicted format_failure steps "
    "input_tokens output_tokens tokens_past_stop estimated"
)
_DETAILS: dict[str, tuple[dict[str, Any], dict[str, Any]]] = {
    "experiment_rows": (
        {"row": sa.Integer},
        {"question expected variables": sa.Text},
    ),
    "experiment_scores": (
        {"row variant repeat": sa.Integer},
        {
            "run_id outcome failure? answer?": sa.Text,
            f"correct? {_COUNTS}": sa.Integer,
            "seconds": sa.Double,
        },
    ),
    "experiment_tool_results": ({"key": sa.Text}, {"replayed": sa.Boolean, "text": sa.Text}),
}
"""Each table's further key columns, and its other columns. A `?` marks one that may be NULL."""


def upgrade() -> None:
    header = {
        "name author? status message holder?": sa.Text,
        "created_at heartbeat? tokens": sa.BigInteger,
        "rows done outages": sa.Integer,
        "cancelling": sa.Boolean,
        "seconds_left?": sa.Double,
        "pace plan": sa.Text,
    }
    op.create_table("experiments", *_columns({"id": sa.Text}, key=True), *_columns(header))
    for table, (keys, others) in _DETAILS.items():
        owner = sa.ForeignKey("experiments.id", ondelete="CASCADE")
        op.create_table(
            table,
            sa.Column("experiment_id", sa.Text, owner, primary_key=True),
            *_columns(keys, key=True),
            *_columns(others),
        )


def _columns(kinds: Mapping[str, Any], key: bool = False) -> list[sa.Column[Any]]:
    return [
        sa.Column(name.rstrip("?"), kind, primary_key=key, nullable=name.endswith("?"))
        for names, kind in kinds.items()
        for name in names.split()
    ]
