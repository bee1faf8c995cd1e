"""A collection on disk: one zip file of JSON and raw numbers, replaced in one step."""

import hashlib
import json
import re
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from agentkit import paths
from agentkit.errors import InputError

FORMAT = 1
MANUAL = "manual"
_NAME = re.compile(r"\w[\w -]{0,59}")

EmbeddingsName = Literal["local", "openai"]


@dataclass(frozen=True)
class Collection:
    name: str
    embeddings: EmbeddingsName
    sources: tuple[str, ...]
    """The names of its files and the addresses of its pages."""
    revision: str
    """Changes whenever the content does."""

    @property
    def built_in(self) -> bool:
        return self.name == MANUAL


class Passage(NamedTuple):
    source: str
    text: str
    page: int | None = None

    @property
    def searchable(self) -> str:
        """A file's name often says what its passages leave unsaid."""
        title = re.sub(r"\.\w{2,8}$", "", self.source.rstrip("/").rpartition("/")[2])
        return f"{title.replace('_', ' ')}\n{self.text}"


def folder() -> Path:
    return paths.home() / "collections"


def path_of(name: str) -> Path:
    if not _NAME.fullmatch(name.strip()):
        raise InputError(
            f'"{name}" cannot name a collection. Use up to 60 letters, digits, spaces, _ and -.'
        )
    return folder() / f"{name.strip().lower()}.zip"


def is_manual(name: str | None) -> bool:
    return name is None or name.strip().lower() == MANUAL


@cache
def manual_files() -> dict[str, bytes]:
    files = sorted((Path(__file__).parent / MANUAL).glob("*.md"))
    return {file.name: file.read_bytes() for file in files}


def revision_of(content: object) -> str:
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def describe(name: str | None) -> Collection:
    """Reads the header alone. None is the built-in collection."""
    if name is None or is_manual(name):
        texts = [content.decode() for content in manual_files().values()]
        return Collection(MANUAL, "local", tuple(manual_files()), revision_of(texts))
    with _opened(name) as archive:
        return _header(archive)


def read(name: str) -> tuple[list[Passage], bytes]:
    """The passages, and their vectors as rows of little-endian float32."""
    with _opened(name) as archive:
        _header(archive)
        passages = [Passage(*row) for row in json.loads(archive.read("passages.json"))]
        return passages, archive.read("vectors.f32")


def write(
    name: str, embeddings: EmbeddingsName, passages: list[Passage], vectors: bytes
) -> Collection:
    sources = tuple(dict.fromkeys(passage.source for passage in passages))
    revision = revision_of([passages, hashlib.sha256(vectors).hexdigest()])
    collection = Collection(name.strip(), embeddings, sources, revision)
    with tempfile.TemporaryDirectory(dir=folder()) as scratch:
        draft = Path(scratch) / "draft"
        with zipfile.ZipFile(draft, "w") as archive:
            archive.writestr("header.json", json.dumps({"format": FORMAT, **asdict(collection)}))
            archive.writestr("passages.json", json.dumps(passages), zipfile.ZIP_DEFLATED)
            archive.writestr("vectors.f32", vectors)
        draft.replace(path_of(name))
    return collection


@contextmanager
def writing() -> Iterator[None]:
    """One writer at a time, across processes."""
    from filelock import FileLock

    try:
        paths.home().mkdir(parents=True, exist_ok=True, mode=0o700)
        folder().mkdir(exist_ok=True, mode=0o700)
        with FileLock(folder() / ".lock"):
            yield
    except OSError as error:
        raise InputError(f"The collection could not be saved: {error}") from None


def _header(archive: zipfile.ZipFile) -> Collection:
    header = json.loads(archive.read("header.json"))
    if header["format"] > FORMAT:
        raise InputError(
            f"The collection {archive.filename} is newer (format {header['format']}) than this "
            f"version reads (format {FORMAT}). Upgrade ReAct Playground to search it."
        )
    # The file's name counts, so that a copied or renamed file is a collection of its own.
    stem = Path(str(archive.filename)).stem
    name = header["name"] if header["name"].lower() == stem else stem
    return Collection(name, header["embeddings"], tuple(header["sources"]), header["revision"])


@contextmanager
def _opened(name: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path_of(name)) as archive:
            yield archive
    except FileNotFoundError:
        raise InputError(
            f'There is no document collection named "{name}". '
            f'Add files to one of that name, or choose the built-in "{MANUAL}".'
        ) from None
    except (OSError, zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"The collection {path_of(name)} is damaged ({error}). Delete it and index it again."
        ) from None
