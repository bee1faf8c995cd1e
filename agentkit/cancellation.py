"""Ending work from another thread, even while it is blocked on a socket."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class CancelledError(Exception):
    """Raised inside the work that was cancelled."""


class Cancellation:
    """A switch that any thread may throw, once."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self._lock = threading.Lock()
        self._interrupts: set[Callable[[], None]] = set()

    @property
    def requested(self) -> bool:
        return self._event.is_set()

    def cancel(self) -> None:
        with self._lock:
            self._event.set()
            # Under the lock, so that no interrupt fires after its block has ended.
            for interrupt in self._interrupts:
                interrupt()

    def check(self) -> None:
        if self._event.is_set():
            raise CancelledError

    def sleep(self, seconds: float) -> None:
        if self._event.wait(seconds):
            raise CancelledError

    @contextmanager
    def interrupting(self, interrupt: Callable[[], None]) -> Iterator[None]:
        """Calls `interrupt`, which must not block, if cancelled while the block runs."""
        with self._lock:
            self.check()
            self._interrupts.add(interrupt)
        try:
            yield
        finally:
            with self._lock:
                self._interrupts.discard(interrupt)
