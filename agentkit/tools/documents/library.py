"""Listing, filling and deleting document collections. Cheap to import."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from agentkit.cancellation import Cancellation
from agentkit.errors import InputError
from agentkit.models.connections import openai_connection
from agentkit.models.embedded.progress import Progress
from agentkit.models.keys import Keyring
from agentkit.tools.documents import reading, storage
from agentkit.tools.documents.local_model import download_size as download_size
from agentkit.tools.documents.storage import Collection, EmbeddingsName, Passage

if TYPE_CHECKING:
    from agentkit.tools.documents.embeddings import Vectors

FILE_TYPES = tuple(reading.FILE_TYPES)


def list_collections() -> list[Collection]:
    """The built-in one first. A file that cannot be read is left out; using it says why."""
    found = [storage.describe(None)]
    for path in sorted(storage.folder().glob("*.zip")):
        with suppress(InputError):
            found.append(storage.describe(path.stem))
    return found


def add_documents(
    name: str,
    files: Iterable[tuple[str, bytes]] = (),
    urls: Iterable[str] = (),
    *,
    embeddings: EmbeddingsName | None = None,
    keyring: Keyring | None = None,
    progress: Callable[[Progress], None] = lambda _: None,
    cancellation: Cancellation | None = None,
) -> Collection:
    """Creates the collection or adds to it: all of the documents, or none of them.

    A source that is there already is replaced. `embeddings` defaults to the collection's own,
    or to local. `progress` is called on this thread, with the stages Reading (documents),
    Downloading and Checking (bytes, on first use) and Embedding (passages).
    """
    from agentkit.tools.documents.embeddings import embed

    _refuse_manual(name)
    cancellation = cancellation or Cancellation()
    chosen = _embeddings_for(name, embeddings)
    key = openai_connection().key(keyring or Keyring()) if chosen == "openai" else ""
    if key is None:
        raise InputError(
            "OpenAI's embeddings need a key. Set OPENAI_API_KEY, enter it in Settings, "
            "or choose local ones."
        )
    passages = _read_all(files, urls, progress, cancellation)
    texts = [passage.searchable for passage in passages]
    vectors = embed(texts, chosen, key, cancellation, progress)
    with storage.writing():
        _embeddings_for(name, chosen)  # Someone else may have created it meanwhile.
        if storage.path_of(name).exists():
            passages, vectors = _joined(name, passages, vectors)
        return storage.write(name, chosen, passages, vectors.tobytes())


def delete_collection(name: str) -> None:
    _refuse_manual(name)
    with storage.writing():
        if not storage.path_of(name).exists():
            raise InputError(f'There is no document collection named "{name}" to delete.')
        storage.path_of(name).unlink()


def _refuse_manual(name: str) -> None:
    if storage.is_manual(name):
        raise InputError(f'"{storage.MANUAL}" is built in and cannot change. Choose another name.')


def _embeddings_for(name: str, wanted: EmbeddingsName | None) -> EmbeddingsName:
    if wanted not in (None, "local", "openai"):
        raise InputError(f'There are no "{wanted}" embeddings. Choose local or openai.')
    if not storage.path_of(name).exists():
        return wanted or "local"
    own = storage.describe(name).embeddings
    if wanted not in (None, own):
        raise InputError(
            f'"{name}" was indexed with {own} embeddings, which {wanted} ones cannot join. '
            "Keep to those, or make a new collection."
        )
    return own


def _read_all(
    files: Iterable[tuple[str, bytes]],
    urls: Iterable[str],
    progress: Callable[[Progress], None],
    cancellation: Cancellation,
) -> list[Passage]:
    from agentkit.tools.documents.fetching import read_page

    readers: dict[str, Callable[[], list[Passage]]] = {}
    for name, content in files:
        if name in readers:
            raise InputError(f"Two files are named {name}. Rename one, or leave it out.")
        readers[name] = partial(reading.read_file, name, content)
    for url in filter(None, map(str.strip, urls)):
        readers[url] = partial(read_page, url, cancellation)
    if not readers:
        raise InputError("There is nothing to index. Give at least one file or web address.")
    passages: list[Passage] = []
    for done, read in enumerate(readers.values()):
        cancellation.check()
        progress(Progress("Reading", done, len(readers)))
        passages += read()
        _check_size(len(passages))
    return passages


def _joined(name: str, new: list[Passage], vectors: "Vectors") -> tuple[list[Passage], "Vectors"]:
    import numpy as np

    from agentkit.tools.documents.embeddings import check_same_model, from_bytes

    old, content = storage.read(name)
    old_vectors = from_bytes(content, len(old))
    check_same_model(old_vectors.shape[1], vectors)
    replaced = {passage.source for passage in new}
    kept = [row for row, passage in enumerate(old) if passage.source not in replaced]
    _check_size(len(kept) + len(new))
    return [*(old[row] for row in kept), *new], np.concatenate([old_vectors[kept], vectors])


def _check_size(passages: int) -> None:
    if passages > reading.MAX_PASSAGES:
        raise InputError(
            f"A collection holds at most {reading.MAX_PASSAGES:,} passages, and this one would "
            f"have {passages:,} or more. Spread the documents over several collections."
        )
