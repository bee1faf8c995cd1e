"""Runs, prices, the preset library and drafts."""

from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create_runs()
    _create_library()
    op.create_table("prices", _key("model"), *_required(sa.Double, "input output"))
    if op.get_bind().dialect.name == "sqlite":
        _index_words_on_sqlite()
    else:
        _index_words_on_postgresql()


def _required(kind: Any, names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names.split()]


def _optional(kind: Any, names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind) for name in names.split()]


def _key(name: str, kind: Any = sa.Text, *references: sa.ForeignKey) -> sa.Column[Any]:
    return sa.Column(name, kind, *references, primary_key=True)


def _create_runs() -> None:
    op.create_table(
        "runs",
        _key("number", sa.BigInteger().with_variant(sa.Integer, "sqlite")),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        *_required(sa.BigInteger, "started_at"),
        *_optional(sa.BigInteger, "heartbeat"),
        *_required(sa.Double, "seconds"),
        *_required(sa.Integer, "steps"),
        *_optional(sa.Integer, "parent_step rating"),
        *_required(sa.Boolean, "estimated"),
        *_required(sa.Text, "experiment_id outcome preset model stop_mode words"),
        sa.Column("note_words", sa.Text, nullable=False, server_default=""),
        sa.Column("note", sa.Text, nullable=False, server_default=""),
        *_optional(sa.Text, "author parent_id answer"),
        *_required(sa.Text, "question finding_kinds call_tokens"),
    )
    op.create_index("runs_by_time", "runs", ["experiment_id", "started_at", "id"])
    for name in ("preset", "model", "outcome"):
        op.create_index(f"runs_by_{name}", "runs", ["experiment_id", name, "started_at", "id"])
    op.create_index("runs_by_parent", "runs", ["parent_id"])
    details = {
        "run_bodies": _required(sa.LargeBinary, "data"),
        "run_steps": [_key("position", sa.Integer), *_required(sa.LargeBinary, "data")],
        "run_findings": [
            _key("kind"),
            *_required(sa.Text, "experiment_id"),
            *_required(sa.BigInteger, "started_at"),
        ],
    }
    for name, columns in details.items():
        run = _key("run_id", sa.Text, sa.ForeignKey("runs.id", ondelete="CASCADE"))
        op.create_table(name, run, *columns)
    op.create_index(
        "findings_by_kind", "run_findings", ["experiment_id", "kind", "started_at", "run_id"]
    )


def _create_library() -> None:
    op.create_table(
        "presets",
        _key("name"),
        *_required(sa.Text().with_variant(sa.Text(collation="C"), "postgresql"), "sort_key"),
        *_required(sa.Integer, "latest"),
        *_required(sa.Boolean, "archived"),
        *_required(sa.Text, "words"),
    )
    op.create_index("presets_in_order", "presets", ["archived", "sort_key"])
    op.create_table(
        "preset_versions",
        _key("name", sa.Text, sa.ForeignKey("presets.name")),
        _key("number", sa.Integer),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        *_optional(sa.Text, "author"),
        *_required(sa.BigInteger, "saved_at"),
        *_required(sa.Text, "note"),
        *_required(sa.LargeBinary, "data"),
    )
    op.create_table(
        "preset_labels",
        _key("name", sa.Text, sa.ForeignKey("presets.name")),
        _key("label"),
        *_required(sa.Integer, "number"),
    )
    op.create_table(
        "label_moves",
        _key("position", sa.Integer),
        sa.Column("name", sa.Text, sa.ForeignKey("presets.name"), nullable=False),
        *_required(sa.Text, "label"),
        *_optional(sa.Integer, "before after"),
        *_optional(sa.Text, "author"),
        *_required(sa.BigInteger, "moved_at"),
    )
    op.create_index("moves_by_preset", "label_moves", ["name"])
    op.create_table(
        "drafts",
        _key("owner"),
        _key("key"),
        *_required(sa.BigInteger, "saved_at"),
        *_required(sa.Text, "data"),
    )


def _index_words_on_sqlite() -> None:
    """Experiments' runs are left out of the word index, which keeps their batches cheap."""
    op.execute(
        "CREATE VIRTUAL TABLE run_words USING fts5(words, content='', detail=none, "
        "columnsize=0, tokenize='trigram case_sensitive 1')"
    )
    add = (
        "INSERT INTO run_words(rowid, words) "
        "SELECT new.number, new.words || new.note_words WHERE new.experiment_id = '';"
    )
    remove = (
        "INSERT INTO run_words(run_words, rowid, words) "
        "SELECT 'delete', old.number, old.words || old.note_words WHERE old.experiment_id = '';"
    )
    for name, when, action in (
        ("added", "INSERT ON runs WHEN new.experiment_id = ''", add),
        ("removed", "DELETE ON runs WHEN old.experiment_id = ''", remove),
        ("changed", "UPDATE OF words, note_words, experiment_id ON runs", remove + add),
    ):
        op.execute(f"CREATE TRIGGER run_words_{name} AFTER {when} BEGIN {action} END")


def _index_words_on_postgresql() -> None:
    # Where the role may not add the extension, a search gives the same runs, more slowly.
    with suppress(sa.exc.DBAPIError), op.get_bind().begin_nested():
        op.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        op.execute(
            "CREATE INDEX run_words ON runs USING gin ((words || note_words) gin_trgm_ops) "
            "WHERE experiment_id = ''"
        )
