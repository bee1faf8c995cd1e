"""The settings that a model has been seen to refuse, kept so that it is not asked twice."""

from contextlib import suppress

from agentkit import private_files
from agentkit.errors import InputError, ModelError

_FILE = "refusals.json"
MANY_STOPS = "more than four stop strings"


class RefusedError(ModelError):
    """The request would be accepted without this setting."""

    def __init__(self, setting: str, message: str) -> None:
        super().__init__("stop-refused" if setting in ("stop", MANY_STOPS) else "request", message)
        self.setting = setting


class Refusals:
    def __init__(self, endpoint: str, model: str) -> None:
        self._key = f"{model} at {endpoint}"
        self.settings = frozenset(private_files.read(_FILE).get(self._key, ()))

    def add(self, setting: str) -> None:
        self.settings |= {setting}
        # Not being able to write this down costs one more request next time, and no more.
        with suppress(InputError), private_files.editing(_FILE) as known:
            known[self._key] = sorted({*known.get(self._key, ()), setting})


def remembered() -> dict[str, list[str]]:
    return private_files.read(_FILE)


def forget_all() -> None:
    with private_files.editing(_FILE) as known:
        known.clear()
