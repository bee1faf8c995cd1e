"""Which model is the embedded one, and where it lies on disk."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from agentkit import paths
from agentkit.errors import InputError

DEFAULT_SOURCE = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
DEFAULT_DOWNLOAD_BYTES = 3_422_777_952
"""The default's weights, so that their size can be stated without the network."""

_HUB_NAME = re.compile(r"(\w[\w.-]{0,95}/\w[\w.-]{0,95})(?::(.+\.gguf))?", re.ASCII | re.I)


@dataclass(frozen=True)
class HubModel:
    repository: str
    filename: str | None

    @property
    def folder(self) -> Path:
        name = self.repository + (f"/{self.filename}" if self.filename else "")
        return paths.cache().absolute() / "models" / quote(name.replace("/", "--"), safe="")

    @property
    def downloads(self) -> Path:
        return self.folder / "downloads"

    @property
    def gguf(self) -> Path:
        """Appears by a rename, once it is whole."""
        return self.folder / "model.gguf"


def source() -> str:
    return os.environ.get("AGENTKIT_EMBEDDED_MODEL", "").strip() or DEFAULT_SOURCE


def locate() -> Path | HubModel:
    name = source()
    local = Path(os.path.expanduser(name))  # noqa: PTH111 (pathlib raises on an unknown user)
    if os.path.isfile(local):  # noqa: PTH113 (pathlib raises on a name that is too long)
        return local.absolute()
    match = _HUB_NAME.fullmatch(name)
    if match and not match[1].lower().endswith(".gguf"):
        return HubModel(match[1], match[2])
    raise InputError(
        f"AGENTKIT_EMBEDDED_MODEL is {name!r}, which is neither a file nor a hub repository. "
        "Set it to the path of a GGUF file, to owner/repo or to owner/repo:file.gguf."
    )


def model_file() -> Path:
    model = locate()
    return model if isinstance(model, Path) else model.gguf


def is_ready() -> bool:
    """Whether the model is on disk. `prepare` explains a source that cannot be used."""
    try:
        return model_file().is_file()
    except (InputError, OSError):
        return False
