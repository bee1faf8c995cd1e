"""What the rows share: the scripted server, an empty data folder, and the form of a result."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

ROOT = Path(__file__).parents[2]
MODEL = "openai:stand-in"


@dataclass(frozen=True)
class Row:
    what: str
    ours: float
    baseline: float
    unit: str
    against: str
    at_most: float | None = None
    at_least: float | None = None

    def __str__(self) -> str:
        ratio = self.ours / self.baseline
        target = "none | "
        if self.at_most is not None:
            target = f"≤ {self.at_most:g} | {'yes' if ratio <= self.at_most else 'NO'}"
        elif self.at_least is not None:
            target = f"≥ {self.at_least:g} | {'yes' if ratio >= self.at_least else 'NO'}"
        return (
            f"| {self.what} | {self.ours:.3g} {self.unit} | {self.baseline:.3g} {self.unit}, "
            f"{self.against} | {ratio:.2f} | {target} |"
        )


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_turns(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """The median of each, after a round of warming up. Taking turns shares out the noise."""
    results = [[measure() for measure in measures] for _ in range(rounds + 1)]
    return [statistics.median(column) for column in zip(*results[1:], strict=True)]


@contextmanager
def empty_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, AGENTKIT_HOME=folder):
        yield Path(folder)


@contextmanager
def serving(habit: str) -> Iterator[None]:
    """In a process of its own, so that it shares no interpreter with what is timed."""
    command = [sys.executable, "-m", "benchmarks.speed.server", habit]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=ROOT) as server:
        assert server.stdout
        settings = {"OPENAI_BASE_URL": server.stdout.readline().strip(), "OPENAI_API_KEY": "none"}
        with patch.dict(os.environ, settings):
            yield
