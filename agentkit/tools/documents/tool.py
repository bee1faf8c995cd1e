"""The `documents` tool."""

import threading
from functools import lru_cache

from agentkit.cancellation import Cancellation
from agentkit.tools import search
from agentkit.tools.base import ToolRequest
from agentkit.tools.documents import embeddings, local_model, reading, storage
from agentkit.tools.documents.index import Index

_LONGEST_QUERY = 2000
_opening = threading.Lock()


def prepare(request: ToolRequest) -> str:
    """Downloads and loads what a search needs, and returns the collection's name."""
    collection = storage.describe(request.spec.collection)
    if collection.embeddings == "local":
        local_model.load(lambda _: None, request.context.cancellation)
    with _opening:
        _index(collection)
    return collection.name


def run(request: ToolRequest) -> str:
    query = search.query_of(request, _LONGEST_QUERY)
    collection = storage.describe(request.spec.collection)
    cancellation = request.context.cancellation
    vector = embeddings.embed([query], collection.embeddings, request.key, cancellation)
    return "\n\n".join(
        f"Source: {hit.source}{f', page {hit.page}' if hit.page else ''}\n{hit.text}"
        for hit in _index(collection).search(query, vector, request.spec.results)
    )


@lru_cache(maxsize=4)
def _index(collection: storage.Collection) -> Index:
    if collection.built_in:
        files = storage.manual_files().items()
        passages = [passage for file in files for passage in reading.read_file(*file)]
        texts = [passage.searchable for passage in passages]
        return Index(passages, embeddings.embed(texts, "local", "", Cancellation()))
    passages, vectors = storage.read(collection.name)
    return Index(passages, embeddings.from_bytes(vectors, len(passages)))
