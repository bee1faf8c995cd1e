"""A stored experiment and how far it has come, as any process can read it."""

import json
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any, Literal, Self

from agentkit.errors import InputError
from agentkit.experiments.plan import Pace, Plan
from agentkit.store import experiments as store

Status = Literal["ready", "running", "finished", "cancelled", "stopped", "interrupted"]


@dataclass(frozen=True)
class Experiment:
    id: str
    name: str
    author: str | None
    created_at: datetime
    plan: Plan
    pace: Pace
    """As it was last run."""
    rows: int
    status: Status
    """`stopped`: by its budget or a fault, as `message` says. `interrupted`: its process died."""
    message: str
    cancelling: bool
    done: int
    """Runs that are stored, outages included."""
    outages: int
    tokens: int
    """All that were spent, also on outages and by the judge."""
    seconds_left: float | None

    @classmethod
    def from_header(cls, header: dict[str, Any]) -> Self:
        plan = json.loads(header["plan"])
        if plan["format"] > 1:
            raise InputError(
                f"The experiment {header['id']} has format {plan['format']}, and this version "
                "reads format 1. Upgrade ReAct Playground to open it."
            )
        pace = Pace.of(**json.loads(header["pace"]))
        known: dict[str, Any] = {**header, "plan": Plan.of(**plan), "pace": pace}
        if header["status"] != "running":
            known |= {"seconds_left": None, "cancelling": False}
        return cls(**{field.name: known[field.name] for field in fields(cls)})

    @property
    def total(self) -> int:
        return self.rows * len(self.plan.variants) * self.plan.repeats

    @property
    def complete(self) -> bool:
        """Whether resuming would find nothing to do."""
        return self.done == self.total and not self.outages

    def to_data(self) -> dict[str, Any]:
        plain = ("id", "name", "status", "message", "rows", "total", "done", "outages", "tokens")
        data = {name: getattr(self, name) for name in plain}
        return data | {"created_at": self.created_at.isoformat()}


def get(experiment_id: str) -> Experiment:
    """The start of an id will do."""
    return Experiment.from_header(store.header(experiment_id))


def recent(limit: int = 50, offset: int = 0) -> list[Experiment]:
    return [Experiment.from_header(found) for found in store.headers("", limit, offset)]
