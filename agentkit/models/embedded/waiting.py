"""Cancellable waits on calls that cannot be interrupted, such as a stalled connection."""

import queue
import threading
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from typing import TypeVar

from agentkit.cancellation import Cancellation

T = TypeVar("T")
POLL_SECONDS = 0.05


def cancellable_items(
    items: Generator[T, None, None], cancellation: Cancellation
) -> Generator[T, None, None]:
    """Draws `items` in a thread that may be left behind, so drawing must not write to disk."""
    handover: queue.Queue[tuple[T] | Exception | None] = queue.Queue(maxsize=64)
    abandoned = threading.Event()

    def offer(message: tuple[T] | Exception | None) -> bool:
        while not abandoned.is_set():
            with suppress(queue.Full):
                handover.put(message, timeout=POLL_SECONDS)
                return True
        return False

    def draw() -> None:
        try:
            with closing(items):
                if all(offer((item,)) for item in items):
                    offer(None)
        except Exception as error:
            offer(error)

    cancellation.check()
    threading.Thread(target=draw, name="embedded-wait", daemon=True).start()
    try:
        while True:
            cancellation.check()
            try:
                message = handover.get(timeout=POLL_SECONDS)
            except queue.Empty:
                continue
            if message is None:
                return
            if isinstance(message, Exception):
                raise message
            yield message[0]
    finally:
        abandoned.set()


def cancellable_call(call: Callable[[], T], cancellation: Cancellation) -> T:
    [result] = cancellable_items((call() for _ in range(1)), cancellation)
    return result
