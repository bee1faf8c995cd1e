"""The errors that users see. Each says what was found, what was expected and what to do."""

from typing import Literal

FailureKind = Literal[
    "auth",
    "quota",
    "rate-limit",
    "unreachable",
    "timeout",
    "broken-stream",
    "server",
    "context",
    "stop-refused",
    "request",
    "parse",
    "steps",
    "time",
    "internal",
]

OUTAGES: frozenset[FailureKind] = frozenset(
    {"auth", "quota", "rate-limit", "unreachable", "timeout", "broken-stream", "server"}
)
"""Failures of the service, which say nothing about the prompt."""


class AgentkitError(Exception):
    """A message for the user, shown as plain text with no traceback."""


class InputError(AgentkitError):
    """The user gave something that cannot be used."""


class ModelError(AgentkitError):
    """A model could not be started or did not answer."""

    def __init__(self, kind: FailureKind, message: str) -> None:
        super().__init__(message)
        self.kind: FailureKind = kind


class ToolError(AgentkitError):
    """A tool could not do its work. The model reads the message as the observation."""


def missing_extra(feature: str, extra: str) -> InputError:
    return InputError(
        f"{feature} needs packages that are not installed. "
        f'In the project\'s folder, run: pip install ".[{extra}]"'
    )
