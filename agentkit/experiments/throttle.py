"""Spacing requests out, across threads, and obeying a server that asks for a pause."""

import threading
import time
from collections.abc import Generator
from contextlib import closing

from agentkit.agent.records import Step
from agentkit.cancellation import Cancellation, CancelledError
from agentkit.errors import OUTAGES, AgentkitError, ModelError
from agentkit.models.calls import Model, ModelCall, Notice, Piece, Request
from agentkit.models.failures import PassingError

LONGEST_HOLD_SECONDS = 600


class Throttle:
    def __init__(self, requests_per_minute: float | None) -> None:
        self._gap = 60 / requests_per_minute if requests_per_minute else 0.0
        self._turns = threading.Lock()
        self._holding = threading.Lock()
        self._next = 0.0
        self._held_until = 0.0
        self._longest_asked = 0.0

    def hold(self, seconds: float) -> None:
        """Holds every other request for that long, and leaves a retry its turn."""
        with self._holding:
            self._longest_asked = max(self._longest_asked, seconds)
            due = max(self._held_until, self._next, time.monotonic() + seconds)
            self._held_until = due + self._gap

    def wait(self, cancellation: Cancellation) -> None:
        """Returns when a request may be sent. Raises AgentkitError if that is too far off."""
        if not self._gap and self._held_until <= time.monotonic():
            return
        with self._turns:
            while (left := max(self._next, self._held_until) - time.monotonic()) > 0:
                if self._longest_asked > LONGEST_HOLD_SECONDS:
                    raise AgentkitError(
                        f"The server asked for a pause of {self._longest_asked / 60:,.0f} minutes. "
                        "Resume the experiment after that."
                    )
                cancellation.sleep(left)
            self._next = time.monotonic() + self._gap


class WatchedModel:
    """A model for one run. It sees the requests of tools too, which make no events."""

    def __init__(self, model: Model, throttle: Throttle) -> None:
        self._model, self._throttle = model, throttle
        self.refusals = model.refusals
        self.waited = 0.0
        """Seconds between tries, which the run's own time includes."""
        self.hidden_outage: ModelError | None = None
        """One that a tool met, and so turned into an observation."""

    def generate(self, call: ModelCall, request: Request) -> Generator[Piece]:
        try:
            with closing(self._model.generate(call, request)) as pieces:
                for piece in pieces:
                    if isinstance(piece, Notice):
                        self._throttle.hold(piece.wait)
                        self.waited += piece.wait
                    yield piece
        except ModelError as error:
            if isinstance(error, PassingError) and error.wait:
                self._throttle.hold(error.wait)
            if error.kind in OUTAGES and not isinstance(call, Step):
                self.hidden_outage = error
            raise
        except CancelledError:
            if not isinstance(call, Step):
                self.hidden_outage = ModelError("timeout", "No reply came within the tool's time.")
            raise
