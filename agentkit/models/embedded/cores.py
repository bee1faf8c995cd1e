"""How many threads the model gets. More threads than cores make llama.cpp many times slower."""

import os
import re
from contextlib import suppress
from pathlib import Path

from agentkit.errors import InputError

_CONTAINER_QUOTA = Path("/sys/fs/cgroup/cpu.max")
_MAX_THREADS = 512  # llama.cpp's limit.


def thread_count() -> int:
    chosen = os.environ.get("AGENTKIT_EMBEDDED_THREADS", "").strip()
    if not chosen:
        return min(_usable_cores(), _MAX_THREADS)
    if not re.fullmatch("[0-9]{1,3}", chosen) or not 1 <= int(chosen) <= _MAX_THREADS:
        raise InputError(
            f"AGENTKIT_EMBEDDED_THREADS is {chosen!r}. Set it to a whole number from 1 to "
            f"{_MAX_THREADS}, or unset it to use every core."
        )
    return int(chosen)


def _usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with suppress(OSError, ValueError):  # Not in a container, or its quota is "max".
        quota, period = map(int, _CONTAINER_QUOTA.read_bytes().split())
        cores = min(cores or 1, quota // period)
    return cores or 1
