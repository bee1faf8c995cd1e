"""Texts to vectors of unit length, on this computer or at OpenAI."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from agentkit.cancellation import Cancellation
from agentkit.errors import ModelError
from agentkit.models.connections import openai_connection
from agentkit.models.embedded.progress import Progress
from agentkit.models.keys import redact
from agentkit.tools.documents import local_model
from agentkit.tools.documents.storage import EmbeddingsName

OPENAI_MODEL = "text-embedding-3-small"
_OPENAI_SECONDS = 60
_BATCH = {"local": 16, "openai": 64}

Vectors = NDArray[np.float32]


def embed(
    texts: Sequence[str],
    embeddings: EmbeddingsName,
    key: str,
    cancellation: Cancellation,
    report: Callable[[Progress], None] = lambda _: None,
) -> Vectors:
    model = local_model.load(report, cancellation) if embeddings == "local" else None
    # A batch is padded to its longest text, so texts of like length go together.
    order = sorted(range(len(texts)), key=lambda index: len(texts[index]))
    rows: list[Any] = []
    while len(rows) < len(texts):
        cancellation.check()
        report(Progress("Embedding", len(rows), len(texts)))
        batch = [texts[index] for index in order[len(rows) : len(rows) + _BATCH[embeddings]]]
        rows.extend(model.embed(batch) if model else _ask_openai(batch, key))
    report(Progress("Embedding", len(rows), len(texts)))
    vectors = np.array(rows, dtype="<f4")[np.argsort(order)]
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
    return vectors


def from_bytes(content: bytes, rows: int) -> Vectors:
    return np.frombuffer(content, dtype="<f4").reshape(rows, -1)


def check_same_model(stored_width: int, new: Vectors) -> None:
    if stored_width != new.shape[1]:
        raise ModelError(
            "request",
            f"The collection has vectors of {stored_width} numbers, and the endpoint now gives "
            f"{new.shape[1]}. Restore OPENAI_BASE_URL, or delete it and index it again.",
        )


def _ask_openai(texts: list[str], key: str) -> list[NDArray[np.float32]]:
    import openai

    url = openai_connection().base_url
    try:
        with openai.OpenAI(api_key=key, base_url=url, timeout=_OPENAI_SECONDS) as client:
            data = client.embeddings.create(model=OPENAI_MODEL, input=texts).data
    except openai.AuthenticationError:
        # OpenAI's own message quotes a part of the key.
        message = "OpenAI did not accept the key. Check it in Settings, or in OPENAI_API_KEY."
        raise ModelError("auth", message) from None
    except openai.OpenAIError as error:
        raise ModelError("server", redact(f"OpenAI's embeddings failed. {error}", [key])) from None
    if len(data) != len(texts):
        raise ModelError("server", f"OpenAI gave {len(data)} vectors for {len(texts)} texts.")
    ordered = sorted(data, key=lambda item: item.index)
    return [np.array(item.embedding, dtype=np.float32) for item in ordered]
