"""Which destinations the environment asks for. Reading it imports none of their clients."""

import logging
import os
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal
from urllib.parse import urlsplit

from agentkit.errors import missing_extra

Service = Literal["LangSmith", "OTLP", "Weights & Biases"]

_log = logging.getLogger("agentkit.tracing")
_warned: dict[str, object] = {}
_EXTRAS: dict[Service, tuple[str, tuple[str, ...]]] = {
    "OTLP": ("otlp", ("opentelemetry.sdk.trace", "opentelemetry.exporter.otlp.proto.http")),
    "Weights & Biases": ("wandb", ("wandb",)),
}


@dataclass(frozen=True)
class Destination:
    service: Service
    place: str
    """Where in the service, with no secret in it."""

    def __str__(self) -> str:
        return f"{self.service} ({self.place})"


def configured() -> list[Destination]:
    """Those that are switched on and can be used. A missing extra is logged, once."""
    found = []
    if (langsmith_setting("TRACING_V2") or langsmith_setting("TRACING")) == "true":
        endpoint = langsmith_setting("ENDPOINT")
        place = f"project {langsmith_project()}" + (f" at {_host(endpoint)}" if endpoint else "")
        found.append(Destination("LangSmith", place))
    endpoint = _first("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT")
    off = _first("OTEL_SDK_DISABLED").lower() == "true" or _first("OTEL_TRACES_EXPORTER") == "none"
    if endpoint and not off:
        found.append(Destination("OTLP", _host(endpoint)))
    if (project := wandb_project()) and (mode := _first("WANDB_MODE")) != "disabled":
        offline = ", offline" if mode in ("offline", "dryrun") else ""
        found.append(Destination("Weights & Biases", f"project {project}{offline}"))
    return [destination for destination in found if _is_installed(destination.service)]


def langsmith_setting(name: str) -> str:
    """Read afresh: LangSmith's own reader remembers the first value that it saw."""
    return _first(f"LANGSMITH_{name}", f"LANGCHAIN_{name}")


def langsmith_project() -> str:
    return langsmith_setting("PROJECT") or langsmith_setting("SESSION") or "default"


def wandb_project() -> str:
    return _first("AGENTKIT_WANDB_PROJECT")


def snapshot(*prefixes: str) -> frozenset[tuple[str, str]]:
    """The variables that shape a client, as the key under which it is cached."""
    return frozenset(item for item in os.environ.items() if item[0].startswith(prefixes))


def warn_once(tracer: str, reason: str) -> None:
    mark = object()
    if _warned.setdefault(tracer, mark) is mark:
        _log.warning("Tracing to %s failed, and runs go on without it. %s", tracer, reason)


def _first(*names: str) -> str:
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")


def _host(url: str) -> str:
    """A password may stand before the host, and a token after it."""
    try:
        return urlsplit(url).netloc.rpartition("@")[2] or "not a URL"
    except ValueError:
        return "not a URL"


def _is_installed(service: Service) -> bool:
    extra, modules = _EXTRAS.get(service, ("", ()))
    try:
        installed = all(find_spec(module) for module in modules)
    except ImportError:
        installed = False
    if not installed:
        warn_once(service, str(missing_extra("It", extra)))
    return installed
