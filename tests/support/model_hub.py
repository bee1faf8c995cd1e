"""A stand-in for the Hugging Face hub, and a tiny Llama model with random weights to put on it."""

import hashlib
import json
import re

import gguf
import numpy as np
from huggingface_hub import constants

from tests.support.loopback import Loopback

REPOSITORY = "example/tiny"
COMMIT = "c" * 40
CONFIG = {
    "model_type": "llama",
    "hidden_size": 128,
    "intermediate_size": 128,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "max_position_embeddings": 8192,
    "rms_norm_eps": 1e-5,
    "rope_theta": 130_000,
    "vocab_size": 258,
}


def tiny_weights(seed=0):
    random = np.random.default_rng(seed)
    rows = {"self_attn.q": 128, "self_attn.k": 64, "self_attn.v": 64, "self_attn.o": 128}
    rows |= {"mlp.gate": 128, "mlp.up": 128, "mlp.down": 128}
    shapes = {f"layers.0.{name}_proj": (count, 128) for name, count in rows.items()}
    shapes["embed_tokens"] = (258, 128)
    weights = {name: random.normal(0, 0.12, shape) for name, shape in shapes.items()}
    for name in ("norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"):
        weights[name] = random.normal(1, 0.1, 128)
    return {f"model.{name}.weight": value.astype(np.float32) for name, value in weights.items()}


def safetensors(weights, dtype="F32"):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for name, values in weights.items():
        stored = {"F16": values.astype("<f2"), "BF16": (values.view("<u4") >> 16).astype("<u2")}
        raw = stored.get(dtype, values).tobytes()
        span = [len(data), len(data) + len(raw)]
        header[name] = {"dtype": dtype, "shape": values.shape, "data_offsets": span}
        data += raw
    text = json.dumps(header).encode()
    return len(text).to_bytes(8, "little") + text + data


def tiny_repository():
    """Token n is byte n, so a text's tokens are its bytes."""
    vocab = {text: byte for byte, text in gguf.vocab.bytes_to_unicode().items()} | {"zz": 256}
    cutting = [
        {"type": "Digits", "individual_digits": True},
        {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True},
    ]
    tokenizer = {
        "model": {"type": "BPE", "vocab": vocab, "merges": [["z", "z"]]},
        "added_tokens": [{"id": 257, "content": "<|endoftext|>", "special": True}],
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": cutting},
        "normalizer": None,
        "post_processor": None,
    }
    settings = dict.fromkeys(("bos_token", "eos_token"), "<|endoftext|>")
    return {
        "config.json": json.dumps(CONFIG).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": json.dumps(settings).encode(),
        "model.safetensors": safetensors(tiny_weights()),
    }


class ModelHub(Loopback):
    def __init__(self):
        super().__init__()
        self.files = tiny_repository()
        self.starts = []
        """Where each download of weights began."""
        self.faults = []
        """For the next downloads of weights: "drop" or "stall" half way, "corrupt" or "whole"."""

    def install(self, monkeypatch, cache):
        monkeypatch.setenv("HF_ENDPOINT", self.url)
        monkeypatch.setenv("AGENTKIT_CACHE", str(cache))
        monkeypatch.setenv("AGENTKIT_EMBEDDED_MODEL", REPOSITORY)
        # The hub client reads its variables once, when it is imported.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, self.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        # On a busy computer, a stall must not time out before the test has ended it.
        monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 120)

    def respond(self, exchange):
        name = exchange.route.removeprefix(f"/{REPOSITORY}/resolve/{COMMIT}/")
        if exchange.route == f"/api/models/{REPOSITORY}":
            siblings = [{"rfilename": name} for name in self.files]
            exchange.reply({"id": REPOSITORY, "sha": COMMIT, "siblings": siblings})
        elif name not in self.files:
            exchange.reply({"error": "Not found"}, 404, {"X-Error-Code": "RepoNotFound"})
        elif exchange.command == "HEAD":
            etag = hashlib.sha256(self.files[name]).hexdigest()
            exchange.reply(self.files[name], headers={"ETag": f'"{etag}"', "X-Repo-Commit": COMMIT})
        else:
            self._send_range(exchange, name)

    def _send_range(self, exchange, name):
        content, fault = self.files[name], None
        start, last = map(int, re.findall(r"\d+", exchange.headers["Range"]))
        if last == len(content) - 1 and not name.endswith(".json"):
            self.starts.append(start)
            fault = self.faults.pop(0) if self.faults else None
        part = content[start : last + 1]
        if fault == "whole":
            exchange.reply(content)
        elif fault in ("drop", "stall"):
            exchange.reply(part[: len(part) // 2], 206, {"Content-Length": len(part)})
            exchange.close_connection = True
            self.closing.wait(None if fault == "stall" else 0)
        else:
            exchange.reply(part[::-1] if fault == "corrupt" else part, 206)
