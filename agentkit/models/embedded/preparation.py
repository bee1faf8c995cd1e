"""Getting the model onto the disk, once, however many callers ask at the same time."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from agentkit.cancellation import Cancellation
from agentkit.errors import AgentkitError, InputError, ModelError
from agentkit.models.embedded import sources
from agentkit.models.embedded.progress import REPORT_SECONDS, Progress, ProgressBoard
from agentkit.models.embedded.sources import HubModel
from agentkit.models.embedded.waiting import cancellable_call

if TYPE_CHECKING:
    from agentkit.models.embedded.planning import Plan

_SPARE_BYTES = 50_000_000
_MOVE_CACHE = "Free some space, or set AGENTKIT_CACHE to another folder, and try again."


def download_size() -> int | None:
    """Bytes still to download; None if unknown. Asks the hub, except for the default model."""
    with suppress(AgentkitError, OSError):
        model = sources.locate()
        if isinstance(model, Path) or model.gguf.is_file():
            return 0
        if sources.source() != sources.DEFAULT_SOURCE:
            return _plan(model).download.remaining()
        present = sum(path.stat().st_size for path in model.downloads.glob("*"))
        return max(sources.DEFAULT_DOWNLOAD_BYTES - present, 0)
    return None


def prepare(
    on_progress: Callable[[Progress], None] | None = None, cancellation: Cancellation | None = None
) -> None:
    """Downloads and converts the model, unless that is done. `on_progress` runs in this thread."""
    model = sources.locate()
    if isinstance(model, Path) or sources.is_ready():
        return
    try:
        _build_in_turn(
            model, ProgressBoard(model.folder, on_progress), cancellation or Cancellation()
        )
    except OSError as error:
        raise ModelError(
            "internal",
            f"Could not store the model in {model.folder}: {error.strerror or error}. "
            f"{_MOVE_CACHE}",
        ) from error


def _build_in_turn(model: HubModel, board: ProgressBoard, cancellation: Cancellation) -> None:
    import filelock

    model.folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(model.folder / "lock")
    while not model.gguf.is_file():
        try:
            held = lock.acquire(blocking=False)
        except filelock.Timeout:
            board.relay()
            cancellation.sleep(REPORT_SECONDS)
            continue
        with held:
            if not model.gguf.is_file():
                _build(model, board.post, cancellation)


def _build(model: HubModel, report: Callable[[Progress], None], cancellation: Cancellation) -> None:
    unfinished = model.folder / "converting"
    unfinished.unlink(missing_ok=True)
    plan = cancellable_call(lambda: _plan(model), cancellation)
    plan.download.discard_other_versions()
    converted_size = plan.conversion.size if plan.conversion else 0
    _require_space(model, plan.download.remaining() + converted_size + _SPARE_BYTES)
    plan.download.run(report, cancellation)
    if plan.conversion:
        try:
            plan.conversion.run(plan.download.paths, unfinished, report, cancellation)
            _publish(unfinished, model.gguf)
        except ValueError as error:
            raise InputError(
                f"The weights of {model.repository} do not match their description ({error}). "
                "Set AGENTKIT_EMBEDDED_MODEL to another model."
            ) from error
        finally:
            unfinished.unlink(missing_ok=True)
    else:
        _publish(plan.download.paths[0], model.gguf)
    shutil.rmtree(model.downloads)


def _plan(model: HubModel) -> "Plan":
    from agentkit.models.embedded.planning import make_plan

    return make_plan(model)


def _require_space(model: HubModel, needed: int) -> None:
    free = shutil.disk_usage(model.folder).free
    if free < needed:
        raise ModelError(
            "internal",
            f"Preparing {model.repository} needs {needed / 1e9:.2f} GB in {model.folder}, "
            f"but {free / 1e9:.2f} GB is free. {_MOVE_CACHE}",
        )


def _publish(finished: Path, target: Path) -> None:
    # Synced first, so that not even a power cut leaves half a model under the final name.
    with finished.open("rb+") as file:
        os.fsync(file.fileno())
    finished.replace(target)
