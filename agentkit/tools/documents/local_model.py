"""The local embedding model: downloaded once, and run with ONNX."""

import shutil
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from agentkit import paths
from agentkit.cancellation import Cancellation
from agentkit.errors import AgentkitError, ModelError
from agentkit.models.embedded.progress import Progress

if TYPE_CHECKING:
    from fastembed import TextEmbedding

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
DOWNLOAD_BYTES = 91_100_408
"""Stated here, so that it can be shown without asking the hub."""
_DIMENSIONS = 384
_FILES = (
    "onnx/model.onnx",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "config.json",
)
_loading = threading.Lock()


def download_size() -> int | None:
    """The bytes that first use will download, or None if the model is here."""
    return None if _folder().is_dir() else DOWNLOAD_BYTES


def load(report: Callable[[Progress], None], cancellation: Cancellation) -> "TextEmbedding":
    if download_size():
        try:
            _download(report, cancellation)
        except (AgentkitError, OSError) as error:
            raise ModelError(
                "unreachable",
                f"The embedding model {REPOSITORY} could not be downloaded "
                f"({error.__cause__ or error}). Check the connection and the free space.",
            ) from None
    with _loading:
        return _open(_folder())


def _folder() -> Path:
    return paths.cache() / "embeddings" / REPOSITORY.replace("/", "--")


def _download(report: Callable[[Progress], None], cancellation: Cancellation) -> None:
    from filelock import FileLock

    from agentkit.models.embedded.download import Download
    from agentkit.models.embedded.hub import Repository

    parts, draft = (_folder().with_suffix(suffix) for suffix in (".parts", ".draft"))
    _folder().parent.mkdir(parents=True, exist_ok=True)
    with FileLock(_folder().with_suffix(".lock")):
        if _folder().is_dir():
            return
        repository = Repository(REPOSITORY)
        download = Download([repository.file(name) for name in _FILES], parts)
        download.run(report, cancellation)
        for name, path in zip(_FILES, download.paths, strict=True):
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            path.replace(draft / name)
        draft.replace(_folder())
        shutil.rmtree(parts)


@cache
def _open(folder: Path) -> "TextEmbedding":
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(model["model"] != REPOSITORY for model in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(
            REPOSITORY, PoolingType.MEAN, True, ModelSource(hf=REPOSITORY), _DIMENSIONS
        )
    return TextEmbedding(REPOSITORY, str(folder.parent), specific_model_path=str(folder))
