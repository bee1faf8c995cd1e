"""The tables as queries see them. A change here needs a migration (see `migrations`)."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

from agentkit.store.columns import AnyText, Moment

metadata = MetaData()

NO_EXPERIMENT = ""
"""Not NULL, so that one index serves both the list of runs and an experiment's runs."""

runs = Table(
    "runs",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", AnyText, nullable=False, unique=True),
    Column("experiment_id", AnyText, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("outcome", AnyText, nullable=False),
    Column("preset", AnyText, nullable=False),
    Column("model", AnyText, nullable=False),
    Column("stop_mode", Text, nullable=False),
    Column("author", AnyText),
    Column("parent_id", AnyText),
    Column("parent_step", Integer),
    Column("heartbeat", BigInteger),
    Column("rating", Integer),
    Column("steps", Integer, nullable=False),
    Column("seconds", Double, nullable=False),
    Column("estimated", Boolean, nullable=False),
    Column("words", AnyText, nullable=False),
    Column("note_words", AnyText, nullable=False, server_default=""),
    Column("note", AnyText, nullable=False, server_default=""),
    Column("question", AnyText, nullable=False),
    Column("answer", AnyText),
    Column("finding_kinds", Text, nullable=False),
    Column("call_tokens", Text, nullable=False),
    Index("runs_by_time", "experiment_id", "started_at", "id"),
    Index("runs_by_preset", "experiment_id", "preset", "started_at", "id"),
    Index("runs_by_model", "experiment_id", "model", "started_at", "id"),
    Index("runs_by_outcome", "experiment_id", "outcome", "started_at", "id"),
    Index("runs_by_parent", "parent_id"),
)
"""Summaries. `call_tokens` lists each call's tokens, as prices can depend on a prompt's size."""


def _of_run() -> Column[str]:
    return Column("run_id", AnyText, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True)


run_bodies = Table("run_bodies", metadata, _of_run(), Column("data", LargeBinary, nullable=False))
"""Whole runs, apart from their summaries so that a search reads few pages."""

run_steps = Table(
    "run_steps",
    metadata,
    _of_run(),
    Column("position", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)
"""The steps of a run that has not ended. At its end they move into its body."""

run_findings = Table(
    "run_findings",
    metadata,
    _of_run(),
    Column("kind", AnyText, primary_key=True),
    Column("experiment_id", AnyText, nullable=False),
    Column("started_at", Moment, nullable=False),
    Index("findings_by_kind", "experiment_id", "kind", "started_at", "run_id"),
)

prices = Table(
    "prices",
    metadata,
    Column("model", AnyText, primary_key=True),
    Column("input", Double, nullable=False),
    Column("output", Double, nullable=False),
)

presets = Table(
    "presets",
    metadata,
    Column("name", AnyText, primary_key=True),
    Column("sort_key", AnyText().with_variant(Text(collation="C"), "postgresql"), nullable=False),
    Column("latest", Integer, nullable=False),
    Column("archived", Boolean, nullable=False),
    Column("words", AnyText, nullable=False),
    Index("presets_in_order", "archived", "sort_key"),
)


def _of_preset(*, primary_key: bool) -> Column[str]:
    return Column(
        "name", AnyText, ForeignKey("presets.name"), primary_key=primary_key, nullable=False
    )


preset_versions = Table(
    "preset_versions",
    metadata,
    _of_preset(primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("id", AnyText, nullable=False, unique=True),
    Column("author", AnyText),
    Column("saved_at", Moment, nullable=False),
    Column("note", AnyText, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

preset_labels = Table(
    "preset_labels",
    metadata,
    _of_preset(primary_key=True),
    Column("label", AnyText, primary_key=True),
    Column("number", Integer, nullable=False),
)

label_moves = Table(
    "label_moves",
    metadata,
    Column("position", Integer, primary_key=True),
    _of_preset(primary_key=False),
    Column("label", AnyText, nullable=False),
    Column("before", Integer),
    Column("after", Integer),
    Column("author", AnyText),
    Column("moved_at", Moment, nullable=False),
    Index("moves_by_preset", "name"),
)

drafts = Table(
    "drafts",
    metadata,
    Column("owner", AnyText, primary_key=True),
    Column("key", AnyText, primary_key=True),
    Column("saved_at", Moment, nullable=False),
    Column("data", Text, nullable=False),
)
