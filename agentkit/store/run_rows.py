"""Writing runs into their tables, inside the caller's transaction."""

import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, delete, update

from agentkit.agent.records import Run, Step
from agentkit.store import database, packing, prices, tables

SUMMARY_CHARS = 2000
"""How much of a question and an answer is listed and searched."""

_BATCH = 500


def write(
    connection: Connection, runs: Sequence[Run], author: str | None, experiment_id: str | None
) -> None:
    """A run that is already stored keeps its author, experiment, note and rating."""
    owner = {"author": author, "experiment_id": experiment_id or tables.NO_EXPERIMENT}
    runs = list({run.id: run for run in runs}.values())
    for start in range(0, len(runs), _BATCH):
        batch = runs[start : start + _BATCH]
        rows = [_summary(run) | owner for run in batch]
        database.upsert(connection, tables.runs, rows, key=["id"], keep=list(owner))
        bodies = [{"run_id": run.id, "data": packing.pack(run)} for run in batch]
        database.upsert(connection, tables.run_bodies, bodies)
        steps = tables.run_steps
        connection.execute(delete(steps).where(steps.c.run_id.in_([run.id for run in batch])))
        _index_findings(connection, batch)


def add_step(connection: Connection, run: Run, step: Step) -> None:
    """Stores one step of `run`, which holds it, without writing the earlier ones again."""
    connection.execute(update(tables.runs).where(tables.runs.c.id == run.id).values(_summary(run)))
    row = {"run_id": run.id, "position": step.index, "data": packing.pack(step)}
    database.upsert(connection, tables.run_steps, [row])
    if step.findings:
        _index_findings(connection, [run])


def _kinds(run: Run) -> list[str]:
    return list(dict.fromkeys(finding.kind for finding in run.findings))


def _summary(run: Run) -> dict[str, Any]:
    question, answer = run.question[:SUMMARY_CHARS], run.answer and run.answer[:SUMMARY_CHARS]
    return {
        "id": run.id,
        "started_at": run.started_at,
        "outcome": run.outcome,
        "preset": run.preset.name,
        "model": run.preset.model,
        "stop_mode": run.preset.stop_mode,
        "parent_id": run.parent and run.parent.run_id,
        "parent_step": run.parent and run.parent.step,
        "steps": len(run.steps),
        "seconds": run.seconds or sum(s.total_seconds for s in run.steps if not s.inherited),
        "estimated": run.usage.estimated,
        "question": question,
        "answer": answer,
        "words": f"{run.id[:12]} {run.preset.name} {question} {answer or ''} ".casefold(),
        "finding_kinds": json.dumps(_kinds(run)),
        "call_tokens": json.dumps(prices.call_tokens(run)),
    }


def _index_findings(connection: Connection, runs: Sequence[Run]) -> None:
    findings, stored = tables.run_findings, tables.runs
    connection.execute(delete(findings).where(findings.c.run_id.in_([run.id for run in runs])))
    kinds = {run.id: found for run in runs if (found := _kinds(run))}
    if kinds:
        places = stored.select().with_only_columns(
            stored.c.id.label("run_id"), stored.c.experiment_id, stored.c.started_at
        )
        rows = connection.execute(places.where(stored.c.id.in_(kinds))).mappings()
        connection.execute(
            findings.insert(), [{**row, "kind": k} for row in rows for k in kinds[row["run_id"]]]
        )
