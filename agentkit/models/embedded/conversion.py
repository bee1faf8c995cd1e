"""Llama safetensors to an 8-bit GGUF file, a few rows at a time."""

import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from numpy.typing import NDArray

from agentkit.cancellation import Cancellation
from agentkit.models.embedded.progress import Progress
from agentkit.models.embedded.vocabulary import Vocabulary
from agentkit.models.embedded.weights import Tensor

_Q8_0 = gguf.GGMLQuantizationType.Q8_0
_BLOCK_VALUES, _BLOCK_BYTES = gguf.GGML_QUANT_SIZES[_Q8_0]


def check_architecture(config: dict[str, Any]) -> None:
    if config.get("model_type") != "llama":
        raise ValueError(f"its architecture is {config.get('model_type')}, not llama")
    if config.get("hidden_act", "silu") != "silu":
        raise ValueError(f"its activation is {config['hidden_act']}, not silu")
    rope_type = (config.get("rope_parameters") or {}).get("rope_type", "default")
    if config.get("rope_scaling") or rope_type != "default":
        raise ValueError("it uses RoPE scaling")


class Conversion:
    """Planned from headers alone, so that what cannot be converted is refused early."""

    def __init__(
        self, config: dict[str, Any], vocabulary: Vocabulary, tensors: list[Tensor]
    ) -> None:
        self._head_size = (
            config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
        )
        self._writer = gguf.GGUFWriter(None, "llama")
        self._describe(config)
        vocabulary.write(self._writer)
        # llama.cpp works out the rotary frequencies, which older checkpoints store.
        self._tensors = [tensor for tensor in tensors if not tensor.name.endswith(".inv_freq")]
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
        for tensor in self._tensors:
            name = names.get_name(tensor.name, try_suffixes=(".weight",))
            if name is None:
                raise ValueError(f"its tensor {tensor.name} is not one of a plain Llama model")
            kind = _Q8_0 if _is_quantised(tensor) else None
            self._writer.add_tensor_info(
                name, tensor.shape, np.dtype(np.float32), _converted_size(tensor), kind
            )
        self.size = sum(map(_converted_size, self._tensors))

    def run(
        self,
        shards: list[Path],
        target: Path,
        report: Callable[[Progress], None],
        cancellation: Cancellation,
    ) -> None:
        try:
            self._writer.write_header_to_file(target)
            self._writer.write_kv_data_to_file()
            self._writer.write_ti_data_to_file()
        finally:
            self._writer.close()
        done = 0
        # The writer takes only whole tensors, and its error for a full disk has no errno.
        with target.open("ab") as out:
            for tensor in self._tensors:
                self._writer.write_padding(out, out.tell())
                for rows in self._converted_rows(tensor, shards):
                    cancellation.check()
                    done += out.write(rows.tobytes())
                    report(Progress("Converting", done, self.size))
            self._writer.write_padding(out, out.tell())

    def _converted_rows(self, tensor: Tensor, shards: list[Path]) -> Iterator[NDArray[Any]]:
        for start in range(0, tensor.shape[0], self._head_size):
            rows = tensor.rows(shards, start, self._head_size)
            if tensor.name.endswith(("q_proj.weight", "k_proj.weight")):
                # The hub rotates row i of a head with row i + half; llama.cpp with its neighbour.
                rows = rows.reshape(2, self._head_size // 2, -1).swapaxes(0, 1).reshape(rows.shape)
            yield gguf.quantize(rows, _Q8_0) if _is_quantised(tensor) else rows

    def _describe(self, config: dict[str, Any]) -> None:
        writer, heads = self._writer, config["num_attention_heads"]
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
        writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
        writer.add_vocab_size(config["vocab_size"])
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(heads)
        writer.add_head_count_kv(config.get("num_key_value_heads") or heads)
        writer.add_key_length(self._head_size)
        writer.add_value_length(self._head_size)
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
        writer.add_rope_dimension_count(self._head_size)
        rope = config.get("rope_parameters") or config
        writer.add_rope_freq_base(rope.get("rope_theta", 10_000))


def _is_quantised(tensor: Tensor) -> bool:
    return len(tensor.shape) == 2 and tensor.shape[1] % _BLOCK_VALUES == 0


def _converted_size(tensor: Tensor) -> int:
    values = math.prod(tensor.shape)
    return values // _BLOCK_VALUES * _BLOCK_BYTES if _is_quantised(tensor) else values * 4
