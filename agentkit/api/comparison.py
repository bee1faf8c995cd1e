"""Variants that run at once, in the background, while a page or a command watches."""

import logging
import threading
import time
import weakref
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

from agentkit.agent.checking import check_inventions, checked
from agentkit.agent.events import ActionChosen, Event, ModelReplied, RunStarted, StepStarted
from agentkit.agent.forks import Fork
from agentkit.agent.loop import run_agent
from agentkit.agent.records import Failure, Run
from agentkit.agent.setup import Agent, build_agent
from agentkit.cancellation import Cancellation, CancelledError
from agentkit.errors import AgentkitError, InputError
from agentkit.models import embedded
from agentkit.models.calls import Notice, Token
from agentkit.models.keys import Keyring
from agentkit.models.resolve import EMBEDDED
from agentkit.presets.schema import Preset
from agentkit.store import runs
from agentkit.store.recording import recorded
from agentkit.tools.sharing import SharedResults
from agentkit.tools.toolbox import side_effect_tools
from agentkit.tracing.dispatch import traced

if TYPE_CHECKING:
    from langchain_core.callbacks import BaseCallbackHandler

MAX_VARIANTS = 4
_LONGEST_PAUSE_SECONDS = 3600


class ConsentError(InputError):
    """Several variants would each run a tool that may have side effects."""

    def __init__(self, tools: Sequence[str]) -> None:
        super().__init__(
            f"{', '.join(tools)} may have side effects, and every variant would call it. "
            "Allow that (--allow-side-effects), mark the tool read-only, or run one variant."
        )


def run_events(
    agent: Agent,
    question: str,
    variables: Mapping[str, str],
    cancellation: Cancellation,
    *,
    fork: Fork | None = None,
    callbacks: Sequence["BaseCallbackHandler"] = (),
    author: str | None = None,
) -> Generator[Event]:
    """The loop's events, with inventions checked and the run traced and stored as it goes."""
    events = checked(run_agent(agent, question, variables, cancellation, fork), agent, cancellation)
    return recorded(traced(events, callbacks), author)


@dataclass
class LiveRun:
    """One variant as far as it has come. Only its own thread writes to it."""

    preset: Preset
    run: Run | None = None
    streamed: list[Token] | None = None
    """The pieces of the reply that is arriving now, if one is."""
    notices: list[str] = field(default_factory=list)
    paused: bool = False


class Comparison:
    """Checks every variant when it is made, so that bad input raises before anything is sent."""

    def __init__(
        self,
        presets: Sequence[Preset],
        question: str,
        variables: Mapping[str, str] | None = None,
        *,
        beside: Sequence[Run] = (),
        fork: Fork | None = None,
        keyring: Keyring | None = None,
        results: SharedResults | None = None,
        callbacks: Sequence["BaseCallbackHandler"] = (),
        author: str | None = None,
        allow_side_effects: bool = False,
        step_by_step: bool = False,
    ) -> None:
        """`beside` holds finished runs to show first, such as the one that is being cured."""
        _check_variants(presets, len(beside), allow_side_effects)
        self.results = results or SharedResults()
        self.download: embedded.Progress | None = None
        self.cancellation = Cancellation()
        self._author, self._step_by_step = author, step_by_step
        self._resumed = threading.Condition()
        self._agents = [build_agent(preset, keyring, self.results) for preset in presets]
        self._events = [
            run_events(
                agent,
                question,
                variables or {},
                self.cancellation,
                fork=fork,
                callbacks=callbacks,
                author=author,
            )
            for agent in self._agents
        ]
        self._live = [LiveRun(preset) for preset in presets]
        self.variants = [*(LiveRun(run.preset, run) for run in beside), *self._live]
        self._done = threading.Event()
        self._last_news = time.monotonic()

    @property
    def runs(self) -> list[Run]:
        return [variant.run for variant in self.variants if variant.run]

    @property
    def finished(self) -> bool:
        return self._done.is_set()

    @property
    def paused(self) -> bool:
        """Nothing more will happen until `resume`."""
        going = [v for v in self._live if v.run is None or v.run.outcome == "running"]
        return bool(going) and all(variant.paused for variant in going)

    @property
    def quiet_seconds(self) -> float:
        return time.monotonic() - self._last_news

    def start(self, *, cancel_at_exit: bool = True) -> "Comparison":
        if cancel_at_exit:
            _cancelled_at_exit().add(self)
        threading.Thread(target=self._run_all, name="comparison", daemon=True).start()
        return self

    def wait(self, seconds: float | None = None) -> bool:
        return self._done.wait(seconds)

    def cancel(self) -> None:
        self.cancellation.cancel()
        self.resume()

    def resume(self, step_by_step: bool = True) -> None:
        """Lets every paused variant run its tool; with False, to the end."""
        self._last_news = time.monotonic()
        with self._resumed:
            self._step_by_step &= step_by_step
            for variant in self._live:
                variant.paused = False
            self._resumed.notify_all()

    def _run_all(self) -> None:
        try:
            threads = [
                threading.Thread(target=self._follow, args=pair, name="variant", daemon=True)
                for pair in zip(self._live, self._events, strict=True)
            ]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
            self._check_with_shared_results()
        finally:
            self._done.set()

    def _follow(self, variant: LiveRun, events: Generator[Event]) -> None:
        if variant.preset.model == EMBEDDED:
            self._prepare_model()
        try:
            with closing(events):
                for event in events:
                    self._take(variant, event)
        except Exception as error:
            # A bug must not leave the page waiting, nor take the other variants down.
            logging.getLogger(__name__).exception("A run failed unexpectedly.")
            if variant.run:
                message = f"ReAct Playground failed ({type(error).__name__}). Please report it."
                variant.run.outcome = "error"
                variant.run.failure = Failure(kind="internal", message=message)
        finally:
            variant.streamed = None

    def _prepare_model(self) -> None:
        # The run's first request meets the same fault, and records it.
        with suppress(AgentkitError, CancelledError):
            embedded.prepare(lambda now: setattr(self, "download", now), self.cancellation)
        self.download = None

    def _take(self, variant: LiveRun, event: Event) -> None:
        self._last_news = time.monotonic()
        match event:
            case Token() if variant.streamed is not None:
                variant.streamed.append(event)
            case RunStarted(run):
                variant.run = run
            case StepStarted():
                variant.streamed = []
            case ModelReplied():
                variant.streamed = None
            case Notice(text):
                variant.notices.append(text)
            case ActionChosen():
                self._pause(variant)

    def _pause(self, variant: LiveRun) -> None:
        with self._resumed:
            if self._step_by_step and not self.cancellation.requested:
                variant.paused = True
                if not self._resumed.wait(_LONGEST_PAUSE_SECONDS):
                    self.cancel()

    def _check_with_shared_results(self) -> None:
        """A paid search that one variant made later can settle another's invention."""
        for variant, agent in zip(self._live, self._agents, strict=True):
            if variant.run and check_inventions(variant.run, agent, self.cancellation):
                try:
                    runs.save(variant.run, self._author)
                except AgentkitError as error:
                    variant.notices.append(str(error))


def _check_variants(presets: Sequence[Preset], beside: int, allow_side_effects: bool) -> None:
    count = len(presets) + beside
    if not 1 <= count <= MAX_VARIANTS:
        raise InputError(
            f"That makes {count} variants, and a comparison holds 1 to {MAX_VARIANTS}. "
            "For more, run an experiment."
        )
    risky = dict.fromkeys(name for preset in presets for name in side_effect_tools(preset.tools))
    if risky and len(presets) > 1 and not allow_side_effects:
        raise ConsentError(list(risky))


@cache
def _cancelled_at_exit() -> weakref.WeakSet[Comparison]:
    """Unlike an atexit hook, this runs while the model's server and the database are still up."""
    running: weakref.WeakSet[Comparison] = weakref.WeakSet()

    def cancel_at_exit() -> None:
        threading.main_thread().join()
        for comparison in list(running):
            comparison.cancel()
            comparison.wait(3)

    threading.Thread(target=cancel_at_exit, name="exit", daemon=False).start()
    return running
