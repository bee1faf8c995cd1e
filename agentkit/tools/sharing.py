"""One result for equal calls, so that the variants of a comparison see the same world."""

import threading
from collections.abc import Callable, MutableMapping
from concurrent.futures import Future

from agentkit.cancellation import Cancellation
from agentkit.tools.base import ToolResult
from agentkit.tools.waiting import wait_for


class SharedResults:
    """Results by key, uncapped and with keys redacted.

    To record and replay, pass a mapping as `texts`: it is used under a lock, and `get` and
    `setdefault` are all that is called. A failure is not kept, so a later call tries again.
    """

    def __init__(self, texts: MutableMapping[str, str] | None = None) -> None:
        self._texts = {} if texts is None else texts
        self._lock = threading.RLock()
        self._flights: dict[tuple[str, float], Future[ToolResult | None]] = {}

    def get(self, key: str) -> ToolResult | None:
        with self._lock:
            text = self._texts.get(key)
        return None if text is None else ToolResult(text=text, shared=True)

    def fetch(
        self, key: str, call: Callable[[], ToolResult], cancellation: Cancellation, timeout: float
    ) -> ToolResult:
        """The kept result, or that of an equal call under way, or else `call()`.

        Only calls with the same `timeout` wait for each other, so none inherits another's limit.
        """
        while True:
            with self._lock:
                if known := self.get(key):
                    return known
                if (flight := self._flights.get((key, timeout))) is None:
                    flight = self._flights[key, timeout] = Future()
                    break
            wait_for(flight, cancellation)
            # None: its caller was cancelled, which is no reason for this one to fail.
            if theirs := flight.result():
                return theirs.model_copy(update={"shared": True})
        result = None
        try:
            result = self._keep(key, call())
            return result
        finally:
            with self._lock:
                del self._flights[key, timeout]
            flight.set_result(result)

    def _keep(self, key: str, result: ToolResult) -> ToolResult:
        if result.failed:
            return result
        with self._lock:
            text = self._texts.setdefault(key, result.text)
        return result if text == result.text else ToolResult(text=text, shared=True)
