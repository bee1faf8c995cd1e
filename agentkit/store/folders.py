"""The read-only folders of preset files. In a folder, a preset goes by its file's name."""

import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Literal

from agentkit import paths
from agentkit.errors import InputError
from agentkit.presets import files
from agentkit.presets.schema import Preset
from agentkit.store.names import FILE_ENDINGS, searched_text

Folder = Literal["team", "shipped"]
FOLDERS: tuple[Folder, ...] = ("team", "shipped")


def file_names(folder: Folder) -> dict[str, list[str]]:
    """Each preset's name, with the files that claim it. No file is opened."""
    found: dict[str, list[str]] = {}
    if (path := _path(folder)) is None:
        return found
    try:
        listed = os.listdir(path)  # noqa: PTH208 (a Path for each of 5,000 files is slow)
    except OSError as error:
        raise InputError(
            f"The folder of presets {path} cannot be read ({error.strerror}). "
            "Set AGENTKIT_PROMPTS to a folder of YAML files, or unset it."
        ) from None
    for name in listed:
        if name.lower().endswith(FILE_ENDINGS) and not name.startswith("."):
            found.setdefault(name.rpartition(".")[0], []).append(name)
    return found


def load(folder: Folder, claimants: list[str]) -> Preset:
    """The preset for one entry of `file_names`."""
    return _current(str(_path(folder)), claimants)[0]


def text_reader(folder: Folder) -> Callable[[list[str]], str]:
    """Gives the searched text of an entry of `file_names`. A broken file has none."""
    path = str(_path(folder))

    def text(claimants: list[str]) -> str:
        try:
            return _current(path, claimants)[1]
        except InputError:
            return ""

    return text


def _current(folder: str, claimants: list[str]) -> tuple[Preset, str]:
    if len(claimants) > 1:
        raise InputError(f"{' and '.join(sorted(claimants))} have the same name. Rename one.")
    file = f"{folder}/{claimants[0]}"
    try:
        status = os.stat(file)  # noqa: PTH116 (as above)
    except OSError as error:
        raise InputError(f"{file} cannot be read ({error.strerror}). Mend or remove it.") from None
    return _load(file, (status.st_mtime_ns, status.st_ctime_ns, status.st_size))


@lru_cache(maxsize=10_000)
def _load(file: str, _state: tuple[int, ...]) -> tuple[Preset, str]:
    preset = files.load_file(file).changed({"name": Path(file).stem[:200]})
    return preset, searched_text(preset)


def _path(folder: Folder) -> Path | None:
    if folder == "shipped":
        shipped = paths.app_folder() / "prompts"
        return shipped if shipped.is_dir() else None
    chosen = os.environ.get("AGENTKIT_PROMPTS")
    return Path(chosen).expanduser() if chosen else None
