"""Sending in the background, so that no run waits for a tracer."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from agentkit.errors import AgentkitError
from agentkit.tracing.settings import Service, warn_once

Item = TypeVar("Item")

THREAD_NAME = "agentkit-tracing"
_MOST_WAITING = 5000


def report(tracer: str, error: Exception) -> None:
    """A library's own message may quote an address or a key, so only its type is shown."""
    ours = isinstance(error, AgentkitError)
    warn_once(tracer, str(error) if ours else f"It raised {type(error).__name__}.")


class Outbox(Generic[Item]):
    """Hands `send` all that has gathered, `linger` seconds after the first of it came."""

    def __init__(
        self, service: Service, send: Callable[[list[Item]], None], linger: float = 0
    ) -> None:
        self._service, self._send, self._linger = service, send, linger
        self._changed = threading.Condition()
        self._waiting: list[Item] = []
        self._working = self._hurried = False

    def put(self, item: Item) -> None:
        with self._changed:
            if len(self._waiting) >= _MOST_WAITING:
                warn_once(self._service, "It cannot keep up, so some runs are left out.")
                return
            self._waiting.append(item)
            if not self._working:
                threading.Thread(target=self._work, name=THREAD_NAME, daemon=True).start()
                self._working, self._hurried = True, False

    def hurry(self) -> None:
        with self._changed:
            self._hurried = True
            self._changed.notify_all()

    def wait(self, seconds: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._working, seconds)

    def _work(self) -> None:
        while batch := self._next_batch():
            try:
                self._send(batch)
            except Exception as error:
                report(self._service, error)

    def _next_batch(self) -> list[Item]:
        with self._changed:
            if self._waiting:
                self._changed.wait_for(lambda: self._hurried, self._linger)
            batch, self._waiting = self._waiting, []
            self._working = bool(batch)
            self._changed.notify_all()
            return batch
