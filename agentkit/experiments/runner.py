"""Running what is left of an experiment: threads perform its runs, and one thread stores them."""

import queue
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

from agentkit.cancellation import Cancellation, CancelledError
from agentkit.errors import AgentkitError
from agentkit.experiments.grid import all_rows
from agentkit.experiments.performing import Job, Scored
from agentkit.experiments.recording import Recording
from agentkit.experiments.state import Experiment, Status
from agentkit.store.engines import StoreError
from agentkit.store.experiment_holds import Batch, Hold

Perform = Callable[[Job, Cancellation], Scored]

COMMIT_SECONDS = 0.1
MOST_WAITING = 128
"""Ended runs that may wait for a commit. Past that, the threads wait too."""
FAILURES_IN_A_ROW = 5
_BEAT_SECONDS = 1.0
_DATABASE_PATIENCE_SECONDS = 30


class Runner:
    def __init__(
        self,
        experiment: Experiment,
        hold: Hold,
        perform: Perform,
        threads: int,
        recording: Recording,
    ) -> None:
        self._experiment, self._hold, self._recording = experiment, hold, recording
        self._perform, self._threads = perform, threads
        self._cancellation = Cancellation()
        self._ended: queue.Queue[Scored] = queue.Queue(MOST_WAITING)
        self._lock = threading.Lock()
        self._jobs = _jobs(experiment)
        self._ending: tuple[Status, str] | None = None
        self._last_outage = ""
        self._spent = experiment.tokens
        self._streaks = Counter[int]()
        self._served: set[int] = set()
        self._done, self._outages = experiment.done, experiment.outages
        self._stored, self._started = 0, time.monotonic()

    def cancel(self) -> None:
        """Cuts the runs under way short. Those that have ended are still stored."""
        self._end("cancelled", "It was cancelled.")

    def run(self) -> None:
        workers = [
            threading.Thread(target=self._work, name="agentkit-experiment", daemon=True)
            for _ in range(self._threads)
        ]
        for worker in workers:
            worker.start()
        try:
            beaten = 0.0
            while workers:
                workers[-1].join(COMMIT_SECONDS)
                workers = [worker for worker in workers if worker.is_alive()]
                if self._ended.qsize() or time.monotonic() - beaten > _BEAT_SECONDS:
                    self._commit(self._drained())
                    beaten = time.monotonic()
        finally:
            self._cancellation.cancel()
            while any(worker.is_alive() for worker in workers):  # Only if a commit failed.
                self._drained()
                time.sleep(COMMIT_SECONDS)
        if self._done < self._experiment.total or (self._ending and self._outages):
            self._hold.release(*(self._ending or ("stopped", "A thread ended without its run.")))
        else:
            self._hold.release("finished", self._last_outage)

    def _work(self) -> None:
        try:
            while job := self._next_job():
                scored = self._perform(job, self._cancellation)
                self._account_for(scored)
                self._ended.put(scored)
        except CancelledError:
            pass
        except Exception as error:
            ours = isinstance(error, AgentkitError)
            self._end("stopped", str(error) if ours else f"{type(error).__name__}: {error}")

    def _next_job(self) -> Job | None:
        budget = self._experiment.pace.token_budget
        with self._lock:
            job = None if self._ending else next(self._jobs, None)
            if job and budget and self._spent >= budget:
                # The runs under way are paid for, so they may end.
                spent = f"It has spent its budget of {budget:,} tokens. Raise that to go on."
                self._ending = "stopped", spent
                return None
        return job

    def _account_for(self, scored: Scored) -> None:
        """Stops at a fault that every further run would meet too."""
        trouble, variant = scored.trouble, scored.job.variant
        # A request refused from the very start is a mistake such as a setting out of range.
        fresh = not self._experiment.done and variant not in self._served
        failed = trouble and (trouble.outage or (fresh and trouble.kind == "request"))
        with self._lock:
            self._spent += scored.tokens
            self._streaks[variant] = streak = self._streaks[variant] + 1 if failed else 0
            if not failed:
                self._served.add(variant)
        if trouble and trouble.outage:
            self._last_outage = f"The last outage: {trouble.message}"
        if trouble and trouble.kind in ("auth", "quota"):
            self._end("stopped", trouble.message)
        elif trouble and streak >= FAILURES_IN_A_ROW:
            name = self._experiment.plan.names[variant]
            self._end("stopped", f"“{name}” failed {streak} times in a row. {trouble.message}")

    def _end(self, status: Status, message: str) -> None:
        self._ending = self._ending or (status, message)
        self._cancellation.cancel()

    def _drained(self) -> list[Scored]:
        return [self._ended.get() for _ in range(self._ended.qsize())]

    def _commit(self, ended: list[Scored]) -> None:
        replaced = [scored.job.replaces for scored in ended if scored.job.replaces]
        runs, scores = [scored.run for scored in ended], [scored.score for scored in ended]
        batch = Batch(runs, scores, replaced, self._recording.copy())
        self._stored += len(ended)
        self._done += len(ended) - len(replaced)
        self._outages += sum(score["outage"] for score in scores) - len(replaced)
        deadline = time.monotonic() + _DATABASE_PATIENCE_SECONDS
        while True:
            try:
                cancelling = self._hold.commit(batch, self._progress())
                break
            except StoreError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(_BEAT_SECONDS)
        self._recording.committed(batch.tool_results)
        if cancelling:
            self.cancel()

    def _progress(self) -> dict[str, Any]:
        start = self._experiment
        left = max(start.total - start.done + start.outages - self._stored, 0)
        each = (time.monotonic() - self._started) / self._stored if self._stored else None
        counts = {"done": self._done, "outages": self._outages, "tokens": self._spent}
        return {**counts, "seconds_left": each and each * left}


def _jobs(experiment: Experiment) -> Iterator[Job]:
    """Row by row, so that a part is still paired. Outages come last, as one may recur for ever."""
    plan = experiment.plan
    for row in all_rows(experiment):
        stored = [{cell.repeat for cell in cells} for cells in row.cells]
        for repeat, variant in product(range(plan.repeats), range(len(plan.variants))):
            if repeat not in stored[variant]:
                yield Job(row.index, variant, repeat, row.content)
    for row in all_rows(experiment) if experiment.outages else ():
        for variant, cells in enumerate(row.cells):
            for cell in cells:
                if cell.outage:
                    yield Job(row.index, variant, cell.repeat, row.content, cell.run_id)
