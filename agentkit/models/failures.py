"""What a server's error means, and what the user can do about it."""

import json
import re
import time
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any

from agentkit.errors import FailureKind, ModelError
from agentkit.models.refusals import MANY_STOPS, RefusedError
from agentkit.text import writable

OPTIONAL_SETTINGS = frozenset(
    {"temperature", "top_p", "seed", "reasoning_effort", "stream", "stream_options"}
    | {"max_tokens", "max_completion_tokens"}
)
"""Settings that a request can do without, if the model refuses them."""

_CONTEXT = re.compile(
    r"context[_ ](length|size|window)|exceed the configured limit|prompt is too long", re.IGNORECASE
)
_UNSUPPORTED = re.compile(
    r"unsupported|not support|n't support|unknown|unrecogni[sz]ed|not (allowed|permitted)",
    re.IGNORECASE,
)
_SETTING = re.compile(
    rf"(?<![\w/-])(stop|{'|'.join(OPTIONAL_SETTINGS)})(?:_?[sS]equences)?(?![\w-])"
)
"""A whole word, and no part of a model's name such as seed-1.6."""
_ADVICE: dict[FailureKind, tuple[str, str]] = {
    "auth": ("did not accept the key", "Check the key in Settings or in the environment."),
    "quota": ("has no credit left for this key", "Add credit, or choose another model."),
    "rate-limit": ("is limiting the rate of requests", "Wait a little, or run fewer at once."),
    "context": (
        "found the prompt too long for the model's context",
        "Shorten the prompt, cap the tools' results, or choose a model with more context.",
    ),
    "server": ("failed", "Try again later."),
    "request": ("refused the request", "Check the model's name, the address and the settings."),
}


class PassingError(ModelError):
    """Worth trying again, after `wait` seconds if the server named a time."""

    def __init__(self, kind: FailureKind, message: str, wait: float | None = None) -> None:
        super().__init__(kind, message)
        self.wait = wait


def from_reply(server: str, status: int, body: str, retry_after: str | None = None) -> ModelError:
    """`body` must already be free of keys. Inside a reply of status 200, its own code counts."""
    details = _details(body)
    if status == HTTPStatus.OK:
        code = str(details.get("code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 500
    said = writable(" ".join(str(details.get("message") or body).split())[:400])
    codes = f"{details.get('code')} {details.get('type')}"
    kind = _kind(status, codes, said)
    heard = f' (HTTP {status}: "{said}")' if said else f" (HTTP {status})"
    if kind == "request" and (setting := _refused_setting(details, said)):
        return RefusedError(setting, f"{server} refuses {setting} for this model{heard}.")
    what, advice = _ADVICE[kind]
    message = f"{server} {what}{heard}. {advice}"
    if kind in ("rate-limit", "server"):
        return PassingError(kind, message, _seconds(retry_after))
    return ModelError(kind, message)


def _details(body: str) -> dict[str, Any]:
    try:
        parsed = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    inner = parsed.get("error", parsed) if isinstance(parsed, dict) else parsed
    match inner:
        case {"metadata": {"raw": str(raw)}}:  # OpenRouter wraps the provider's own error.
            return {**inner, "message": raw, **_details(raw)}
        case dict():
            return inner
    return {"message": inner}


def _kind(status: int, codes: str, said: str) -> FailureKind:
    if status in (401, 403):
        return "auth"
    if status == 402 or "insufficient_quota" in codes:
        return "quota"
    if status == 429:
        return "rate-limit"
    if _CONTEXT.search(f"{codes} {said}"):
        return "context"
    return "server" if status >= 500 or status == 408 else "request"


def _refused_setting(details: dict[str, Any], said: str) -> str | None:
    param = details.get("param")
    # LiteLLM writes a missing value as text.
    named = _SETTING.search(str(param) if param and param != "None" else said)
    if not named:
        return None
    if named[1] == "stop" and re.search(r"too long|too many|max(imum)?.length|at most", said):
        return MANY_STOPS
    # The model takes other efforts, which a remembered refusal would keep from it.
    if named[1] == "reasoning_effort" and details.get("code") == "unsupported_value":
        return None
    unsupported = _UNSUPPORTED.search(f"{details.get('code')} {said}")
    return named[1] if unsupported else None


def _seconds(retry_after: str | None) -> float | None:
    if not retry_after:
        return None
    try:
        if re.fullmatch(r"[\d.]+", retry_after):
            return float(retry_after)
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return None
