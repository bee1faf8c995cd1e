"""The collections that the `documents` tool searches."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import streamlit as st

from agentkit.errors import InputError
from agentkit.models.embedded.progress import Progress
from agentkit.tools.documents import library, reading, storage
from agentkit.tools.documents.storage import Collection, EmbeddingsName
from agentkit.ui import access, downloads, panel, session
from agentkit.ui.settings.layout import card, confirmed, row, section

_EMBEDDINGS: dict[EmbeddingsName, str] = {"local": "Local", "openai": "OpenAI"}
_UNITS = {"Reading": "documents", "Embedding": "passages"}
_SOURCES_SHOWN = 12


def draw() -> None:
    section("Document collections", "What the documents tool searches. Choose one in its preset.")
    for collection in library.list_collections():
        with card(f"collection_{collection.name}"), panel.reported():
            _collection(collection)
    if st.button("New collection", icon=":material/add:"):
        _add(None)
    if access.is_shared():
        panel.caption(
            "On a shared server anybody can make a collection. As others may rely on it, "
            "only the operator can then change or delete it."
        )


def _collection(collection: Collection) -> None:
    name, sources = collection.name, collection.sources
    count = f"{len(sources):,} source{'s' * (len(sources) != 1)}"
    embeddings = f"{_EMBEDDINGS[collection.embeddings]} embeddings"
    with row(name, count, embeddings, "built in" * collection.built_in):
        if not (collection.built_in or access.is_shared()):
            if st.button("Add documents", key=f"add_{name}"):
                _add(collection)
            question = f"Delete {name} for good? Presets that search it will not run."
            if confirmed("Delete", question, f"collection_{name}"):
                library.delete_collection(name)
                st.rerun()
    panel.caption(", ".join(sources[:_SOURCES_SHOWN]) + ", …" * (len(sources) > _SOURCES_SHOWN))


@st.dialog("Add documents")
def _add(collection: Collection | None) -> None:
    with st.form("documents", border=False):
        name = st.text_input(
            "Collection", collection.name if collection else "", disabled=bool(collection)
        )
        files = st.file_uploader(
            "Files",
            library.FILE_TYPES,
            accept_multiple_files=True,
            max_upload_size=reading.MAX_FILE_BYTES // 10**6,
        )
        urls = st.text_area("Web pages", placeholder="One address a line", height=80)
        embeddings = None if collection else _embeddings_menu()
        submitted = st.form_submit_button("Index", type="primary")
    if submitted:
        with st.empty(), panel.reported(), _new(name) if access.is_shared() else nullcontext():
            library.add_documents(
                name.strip(),
                [(file.name, file.getvalue()) for file in files],
                urls.splitlines(),
                embeddings=embeddings,
                keyring=session.keyring(),
                progress=_progress,
            )
            st.rerun()


@contextmanager
def _new(name: str) -> Iterator[None]:
    """Keeps a free name for this user, as indexing under a taken one would replace its sources."""
    from filelock import FileLock, Timeout

    taken = InputError(f"There is a collection named {name.strip()} already. Choose another name.")
    path = storage.path_of(name)
    claim = FileLock(path.with_suffix(".lock"), blocking=False)
    with storage.writing():
        try:
            claim.acquire()
        except Timeout:
            raise taken from None
    try:
        if path.exists():
            raise taken
        yield
    finally:
        claim.release()


def _embeddings_menu() -> EmbeddingsName:
    count = library.download_size()
    local = f"Downloads {downloads.size(count)} once." if count else "Nothing is sent anywhere."
    captions = [local, "Sends the text to the openai connection."]
    return st.radio(
        "Embeddings",
        list(_EMBEDDINGS),
        0,
        _EMBEDDINGS.__getitem__,
        captions=captions,
        horizontal=True,
    )


def _progress(now: Progress) -> None:
    if unit := _UNITS.get(now.stage):
        st.progress(
            now.done / max(now.total, 1), f"{now.stage} {unit}: {now.done:,} of {now.total:,}"
        )
    else:
        downloads.progress(now)
