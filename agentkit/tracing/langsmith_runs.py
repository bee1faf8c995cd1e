"""One nested LangSmith trace a run, made by LangChain's own tracer from our callbacks."""

import logging
import os
import threading
from functools import lru_cache
from typing import TYPE_CHECKING

from agentkit.agent.records import Run
from agentkit.tracing.outbox import Outbox
from agentkit.tracing.settings import langsmith_project, snapshot, warn_once
from agentkit.tracing.tracer import Tracer

if TYPE_CHECKING:
    from langsmith import Client

_TIMEOUT_MS = 10_000
_DAEMON = "LANGSMITH_USE_DAEMON"
_CHATTER = "Run compression is not enabled"
_SEND_FAILURES = ("Failed to multipart", "Failed to batch", "Failed to send")
_making = threading.Lock()


def _drain(clients: list["Client"]) -> None:
    for client in set(clients):
        client.flush()


outbox = Outbox("LangSmith", _drain, linger=1)


def tracer(run: Run) -> Tracer:
    from langchain_core.tracers import LangChainTracer

    from agentkit.tracing.callbacks import CallbackTracer

    with _making:
        client = _client(snapshot("LANGSMITH_", "LANGCHAIN_"))
    handler = LangChainTracer(client=client, project_name=langsmith_project())
    return CallbackTracer(run, handler, afterwards=lambda: outbox.put(client))


@lru_cache(maxsize=1)
def _client(_settings: object) -> "Client":
    """A client that cannot hold up the exit when the service hangs.

    That takes daemon threads, which only a variable can ask for, and no compression, whose thread
    pool Python waits for. An empty `info` offers none.
    """
    from langsmith import Client, utils

    # It remembers its variables, and may have read them before .env or Streamlit set them.
    forget = utils.get_env_var.cache_clear  # type: ignore[attr-defined]
    logging.getLogger("langsmith.client").addFilter(_one_plain_warning)
    chosen = _DAEMON in os.environ
    os.environ.setdefault(_DAEMON, "true")
    try:
        forget()
        return Client(timeout_ms=_TIMEOUT_MS, omit_traced_runtime_info=True, info={})
    finally:
        if not chosen:
            del os.environ[_DAEMON]
            forget()


def _one_plain_warning(record: logging.LogRecord) -> bool:
    """The client logs every failed batch at length, with part of the key."""
    message = record.getMessage()
    if message.startswith(_SEND_FAILURES):
        warn_once("LangSmith", "Check LANGSMITH_API_KEY and LANGSMITH_ENDPOINT.")
    return not message.startswith((_CHATTER, *_SEND_FAILURES))
