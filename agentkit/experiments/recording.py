"""An experiment's tool results, kept in the database so that memory holds only the newest."""

import threading
from collections.abc import Iterable

from agentkit.store import experiments as store


class Recording(dict[str, str]):
    """Backs SharedResults. The dict itself holds what has not been committed yet."""

    def __init__(self) -> None:
        super().__init__()
        self.experiment_id = ""
        self._lock = threading.Lock()

    def get(self, key: str, default: None = None) -> str | None:  # type: ignore[override]
        with self._lock:
            text = super().get(key)
            return store.tool_result(self.experiment_id, key) if text is None else text

    def setdefault(self, key: str, default: str) -> str:
        known = self.get(key)
        return super().setdefault(key, default) if known is None else known

    def committed(self, keys: Iterable[str]) -> None:
        with self._lock:
            for key in keys:
                del self[key]
