"""A hub tokenizer, restated in llama.cpp's terms."""

from typing import Any

import gguf


class Vocabulary:
    """Raises ValueError for a tokenizer that llama.cpp might not follow exactly."""

    def __init__(
        self, tokenizer: dict[str, Any], settings: dict[str, Any], config: dict[str, Any]
    ) -> None:
        self._splitter = _splitter(tokenizer)
        self._merges = [
            merge if isinstance(merge, str) else " ".join(merge)
            for merge in tokenizer["model"]["merges"]
        ]
        self._entries = [(f"[PAD{n}]", gguf.TokenType.UNUSED) for n in range(config["vocab_size"])]
        for text, number in tokenizer["model"]["vocab"].items():
            self._entries[number] = text, gguf.TokenType.NORMAL
        for token in tokenizer["added_tokens"]:
            kind = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
            self._entries[token["id"]] = token["content"], kind
        numbers = {text: number for number, (text, _) in enumerate(self._entries)}
        self._bos = numbers[_special_token(settings, "bos_token")]
        self._eos = numbers[_special_token(settings, "eos_token")]
        self._chat_template = settings.get("chat_template")

    def write(self, writer: gguf.GGUFWriter) -> None:
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(self._splitter)
        writer.add_token_list([text for text, _ in self._entries])
        writer.add_token_types([kind for _, kind in self._entries])
        writer.add_token_merges(self._merges)
        writer.add_bos_token_id(self._bos)
        writer.add_eos_token_id(self._eos)
        writer.add_add_bos_token(False)  # `_splitter` refuses tokenizers that add tokens.
        if self._chat_template:
            writer.add_chat_template(self._chat_template)


def _special_token(settings: dict[str, Any], name: str) -> str:
    token = settings[name]
    return str(token["content"] if isinstance(token, dict) else token)


def _splitter(tokenizer: dict[str, Any]) -> str:
    """llama.cpp's name for the rule that cuts text into words before merging."""
    cutting = tokenizer["pre_tokenizer"] or {}
    plain = (
        tokenizer["model"]["type"] == "BPE"
        and not tokenizer["model"].get("ignore_merges")
        and not tokenizer["normalizer"]
        and (tokenizer["post_processor"] or {}).get("type") in (None, "ByteLevel")
    )
    match cutting.get("pretokenizers", [cutting]):
        case [
            {"type": "Digits", "individual_digits": True},
            {"type": "ByteLevel", "add_prefix_space": False, "use_regex": True},
        ] if plain:
            return "smollm"
    raise ValueError("its tokenizer is not of SmolLM's kind (byte-level BPE with single digits)")
