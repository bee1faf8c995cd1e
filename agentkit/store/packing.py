"""Records as compressed JSON. Zstandard's long window stores a repeated prompt only once."""

import json
import threading
from typing import Any

import zstandard
from pydantic import BaseModel
from pydantic_core import PydanticSerializationError

_per_thread = threading.local()


def pack(record: BaseModel) -> bytes:
    try:
        text = record.model_dump_json()
    except PydanticSerializationError:
        # A model can send half a surrogate pair, which only Python's own JSON writes.
        text = json.dumps(record.model_dump(), default=str)
    if not hasattr(_per_thread, "compressor"):
        _per_thread.compressor = zstandard.ZstdCompressor(write_checksum=True)
    packed: bytes = _per_thread.compressor.compress(text.encode())
    return packed


def unpack(packed: bytes) -> Any:
    return json.loads(zstandard.decompress(packed))
