"""Progress of the preparation, shared with the threads and processes that wait for it."""

import json
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

REPORT_SECONDS = 0.1


@dataclass(frozen=True)
class Progress:
    stage: str
    """Downloading, Checking or Converting."""
    done: int
    total: int
    """Bytes, as is `done`."""


class ProgressBoard:
    """Whoever does the work posts to a file, from which those who wait relay."""

    def __init__(self, folder: Path, listener: Callable[[Progress], None] | None) -> None:
        self._file = folder / "progress.json"
        self._listener = listener or (lambda _: None)
        self._stage = ""
        self._posted_at = 0.0

    def post(self, progress: Progress) -> None:
        now = time.monotonic()
        midway = progress.stage == self._stage and progress.done < progress.total
        if midway and now - self._posted_at < REPORT_SECONDS:
            return
        self._stage, self._posted_at = progress.stage, now
        self._file.write_text(json.dumps(astuple(progress)), encoding="utf-8")
        self._listener(progress)

    def relay(self) -> None:
        try:
            progress = Progress(*json.loads(self._file.read_bytes()))
        except (OSError, ValueError):
            return  # Not posted yet, or caught while being written.
        self._listener(progress)
