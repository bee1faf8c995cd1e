"""Runs as two Weights & Biases tables: one row a model call, and one row a tool call.

The client runs in a child process. It keeps global state, hooks standard output and waits without
limit at exit, and none of that may touch the app, or a W&B run of the host program's own.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from agentkit import paths
from agentkit.agent.records import Run, Step
from agentkit.errors import AgentkitError
from agentkit.models.calls import ModelCall
from agentkit.models.keys import redact
from agentkit.tools.base import ToolResult
from agentkit.tracing.outbox import Outbox
from agentkit.tracing.settings import wandb_project
from agentkit.tracing.tracer import Tracer, run_settings

Tables = dict[str, list[dict[str, Any]]]

_CHILD = Path(__file__).with_name("wandb_child.py")
_LINGER_SECONDS = 10
_CHILD_SECONDS = 300
_OTHER_RUNS = ("WANDB_RUN_ID", "WANDB_RESUME", "WANDB_SERVICE", "WANDB_SWEEP_ID")


def _send(batch: list[tuple[str, Tables]]) -> None:
    gathered: dict[str, Tables] = {}
    for project, tables in batch:
        for name, rows in tables.items():
            gathered.setdefault(project, {}).setdefault(name, []).extend(rows)
    for project, tables in gathered.items():
        _log_in_child(project, tables)


outbox = Outbox("Weights & Biases", _send, _LINGER_SECONDS)


def _log_in_child(project: str, tables: Tables) -> None:
    folder = Path(os.environ.get("WANDB_DIR") or paths.home()).resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    environment = {name: value for name, value in os.environ.items() if name not in _OTHER_RUNS}
    environment |= {"WANDB_DIR": str(folder), "WANDB_ERROR_REPORTING": "false"}
    # Files, not pipes, so that the child can finish an upload after this process has gone.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(json.dumps({"project": project, "tables": tables}).encode())
        given.seek(0)
        child = subprocess.run(
            [sys.executable, "-P", _CHILD],
            stdin=given,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            env=environment,
            timeout=_CHILD_SECONDS,
            start_new_session=True,
        )
        if child.returncode:
            errors.seek(0)
            reason = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise AgentkitError(redact(reason, [os.environ.get("WANDB_API_KEY")]))


class TableTracer(Tracer):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._project = wandb_project()
        self._tables: Tables = {"prompts": [], "actions": []}

    def model_ended(self, step: Step, error: str | None) -> None:
        self._add_call(step, step, "agent", error)

    def tool_ended(self, step: Step, result: ToolResult) -> None:
        assert step.action
        for call in step.nested:
            self._add_call(step, call, step.action.tool, None)
        self._tables["actions"].append(
            {
                "step": step.index + 1,
                "tool": step.action.tool,
                "input": step.action.input,
                "observation": result.text,
                "failed": result.failed,
                "seconds": result.seconds,
            }
        )

    def run_ended(self, error: str | None) -> None:
        run = self.run
        about = {"question": run.question, "outcome": run.outcome, "answer": run.answer}
        about |= run_settings(run)
        for row in self._tables["prompts"]:
            step = run.steps[row["step"] - 1]
            row["invented"] = "\n".join(invention.text for invention in step.inventions)
            row["findings"] = ", ".join(finding.kind for finding in step.findings)
        tables = {name: [row | about for row in rows] for name, rows in self._tables.items()}
        outbox.put((self._project, tables))

    def _add_call(self, step: Step, call: ModelCall, caller: str, error: str | None) -> None:
        self._tables["prompts"].append(
            {
                "step": step.index + 1,
                "caller": caller,
                "prompt": call.prompt,
                "completion": call.completion,
                "stop": json.dumps(call.stop),
                "finish_reason": call.finish_reason,
                "error": error,
                "input_tokens": call.usage.input_tokens,
                "output_tokens": call.usage.output_tokens,
                "tokens_estimated": call.usage.estimated,
                "seconds": call.seconds,
            }
        )
