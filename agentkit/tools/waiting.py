"""Waiting for work that may hang, with a time limit and a way out."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from agentkit.cancellation import Cancellation
from agentkit.errors import ToolError

T = TypeVar("T")


def wait_for(future: Future[Any], cancellation: Cancellation, seconds: float | None = None) -> None:
    woken = threading.Event()
    future.add_done_callback(lambda _: woken.set())
    with cancellation.interrupting(woken.set):
        woken.wait(seconds)
    cancellation.check()


def within(seconds: float, work: Callable[[Cancellation], T], cancellation: Cancellation) -> T:
    """Runs `work` on a thread that cannot hold up the process's exit.

    Its own cancellation is thrown when nobody waits for it any more.
    """
    cancellation.check()
    future: Future[T] = Future()
    own = Cancellation()

    def attempt() -> None:
        try:
            future.set_result(work(own))
        except Exception as error:
            future.set_exception(error)
        except BaseException as error:  # A user's tool that calls sys.exit must not end the app.
            future.set_exception(ToolError(f"The tool ended with {error!r}."))

    run = contextvars.copy_context().run
    threading.Thread(target=run, args=(attempt,), name="agentkit-tool", daemon=True).start()
    try:
        wait_for(future, cancellation, seconds)
        if not future.done():
            raise ToolError(f"Timed out after {seconds:g} seconds.")
        return future.result()
    finally:
        own.cancel()
