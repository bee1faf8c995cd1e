"""Storing a run as it goes."""

from collections.abc import Generator, Iterator
from contextlib import ExitStack

from agentkit.agent.events import Event, RunFinished, RunStarted, StepFinished
from agentkit.agent.records import Failure, Run, Step
from agentkit.errors import AgentkitError
from agentkit.models.calls import Notice
from agentkit.store import database, liveness, run_rows


def recorded(events: Iterator[Event], author: str | None = None) -> Generator[Event]:
    """Passes one run's events on, each after what it reports has been stored.

    If storing fails the run goes on: a Notice says why, and the whole run is tried again at its
    end. Closing this generator closes `events`, and stores an unfinished run as cancelled.
    """
    recorder = _Recorder(author)
    with ExitStack() as stack:
        stack.callback(recorder.close)
        if isinstance(events, Generator):
            stack.callback(events.close)
        try:
            for event in events:
                notices = recorder.store(event)
                # RunStarted stays the first event, and RunFinished the last.
                if isinstance(event, RunStarted):
                    yield event
                    yield from notices
                else:
                    yield from notices
                    yield event
        except Exception as error:
            recorder.crash = error
            raise


class _Recorder:
    def __init__(self, author: str | None) -> None:
        self.crash: Exception | None = None
        self._author = author
        self._unfinished: Run | None = None
        self._steps: list[Step] = []
        self._failed = False
        self._signs_of_life = ExitStack()

    def store(self, event: Event) -> list[Notice]:
        try:
            if isinstance(event, RunStarted):
                self._start(event.run)
            # After one failure, waiting for a locked database at each step would stall the run.
            elif isinstance(event, StepFinished) and self._unfinished and not self._failed:
                self._add(self._unfinished, event.step)
            elif isinstance(event, RunFinished):
                self._finish(event.run)
        except AgentkitError as error:
            self._failed = True
            if isinstance(event, RunFinished):
                return [Notice(f"This run was not saved. {error}")]
            return [Notice(f"This run is not being saved; its end brings another try. {error}")]
        return []

    def close(self) -> None:
        if run := self._unfinished:
            if run.outcome == "running":
                run = run.model_copy(update={"outcome": "cancelled"})
            if self.crash:
                # Only the type: the text of an unforeseen error may hold a key.
                message = f"The run ended with an unexpected {type(self.crash).__name__}."
                run.outcome, run.failure = "error", Failure(kind="internal", message=message)
            self.store(RunFinished(run))

    def _start(self, run: Run) -> None:
        self._unfinished, self._steps = run, list(run.steps)
        self._signs_of_life.enter_context(liveness.alive(run.id))
        with database.writing() as connection:
            run_rows.write(connection, [run], self._author, None)
            liveness.beat(connection, run.id)

    def _add(self, run: Run, step: Step) -> None:
        self._steps = [*self._steps[: step.index], step]
        so_far = run.model_copy(update={"steps": self._steps, "outcome": "running"})
        with database.writing() as connection:
            run_rows.add_step(connection, so_far, step)
            liveness.beat(connection, run.id)

    def _finish(self, run: Run) -> None:
        self._unfinished = None
        with self._signs_of_life, database.writing() as connection:
            run_rows.write(connection, [run], self._author, None)
