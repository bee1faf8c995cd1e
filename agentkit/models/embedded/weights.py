"""Reading safetensors files. Their own library cannot give bfloat16 to NumPy."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_STORED_AS = {"BF16": "<u2", "F16": "<f2", "F32": "<f4"}
_MAX_HEADER_BYTES = 100_000_000  # The format's own limit.


@dataclass(frozen=True)
class Tensor:
    name: str
    dtype: str
    shape: tuple[int, ...]
    shard: int
    offset: int

    def rows(self, shards: list[Path], start: int, count: int) -> NDArray[np.float32]:
        stored = np.dtype(_STORED_AS[self.dtype])
        width = math.prod(self.shape[1:])
        count = min(count, self.shape[0] - start)
        offset = self.offset + start * width * stored.itemsize
        values = np.fromfile(shards[self.shard], stored, count * width, offset=offset)
        if self.dtype == "BF16":  # The upper half of a float32.
            values = (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32, copy=False).reshape(count, *self.shape[1:])


def list_tensors(read: Callable[[int, int], bytes], shard: int) -> list[Tensor]:
    """Reads the header alone, through `read(start, length)`."""
    length = int.from_bytes(read(0, 8), "little")
    if not 0 < length <= _MAX_HEADER_BYTES:
        raise ValueError("its weights are not in the safetensors format")
    header = json.loads(read(8, length))
    header.pop("__metadata__", None)
    tensors = []
    for name, entry in header.items():
        if entry["dtype"] not in _STORED_AS:
            raise ValueError(f"{name} is stored as {entry['dtype']}, not as BF16, F16 or F32")
        offset = 8 + length + entry["data_offsets"][0]
        tensors.append(Tensor(name, entry["dtype"], tuple(entry["shape"]), shard, offset))
    return tensors
