"""Spacing requests out, across threads."""

import threading
import time

from agentkit.cancellation import Cancellation
from agentkit.models.calls import Notice


class Throttle:
    def __init__(self, requests_per_minute: float | None) -> None:
        self._gap = 60 / requests_per_minute if requests_per_minute else 0.0
        self._turns = threading.Lock()
        self._holding = threading.Lock()
        self._next = 0.0
        self._held_until = 0.0

    def retry(self, notice: Notice) -> None:
        """Holds every other request for as long as a retry waits, and leaves the retry a turn."""
        with self._holding:
            due = max(self._held_until, self._next, time.monotonic() + notice.wait)
            self._held_until = due + self._gap

    def wait(self, cancellation: Cancellation) -> float:
        """Returns when a request may be sent, with the seconds that this took."""
        started = time.monotonic()
        if not self._gap and self._held_until <= started:
            return 0.0
        with self._turns:
            while (left := max(self._next, self._held_until) - time.monotonic()) > 0:
                cancellation.sleep(left)
            self._next = time.monotonic() + self._gap
        return time.monotonic() - started
