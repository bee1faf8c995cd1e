"""Deciding what to download from a repository, before any weights are fetched."""

import json
import re
from dataclasses import dataclass
from typing import Any

from agentkit.errors import InputError
from agentkit.models.embedded.conversion import Conversion, check_architecture
from agentkit.models.embedded.download import Download
from agentkit.models.embedded.hub import Repository
from agentkit.models.embedded.sources import HubModel
from agentkit.models.embedded.vocabulary import Vocabulary
from agentkit.models.embedded.weights import list_tensors

_PREFERRED_QUANTISATIONS = ("q8_0", "q4_k_m")
_SHARD = r"-\d+-of-\d+"


@dataclass(frozen=True)
class Plan:
    download: Download
    conversion: Conversion | None


def make_plan(model: HubModel) -> Plan:
    repository = Repository(model.repository)
    if model.filename or any(name.lower().endswith(".gguf") for name in repository.filenames):
        chosen = repository.file(choose_gguf(model, repository.filenames))
        return Plan(Download([chosen], model.downloads), None)
    try:
        return _plan_conversion(model, repository)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        reason = error if isinstance(error, ValueError) else f"its files are unusual ({error!r})"
        raise InputError(
            f"{model.repository} holds no GGUF file and cannot be converted: {reason}. "
            "Set AGENTKIT_EMBEDDED_MODEL to a GGUF build of the model instead."
        ) from error


def choose_gguf(model: HubModel, filenames: list[str]) -> str:
    # An mmproj file is a model's vision part.
    whole = [
        name
        for name in filenames
        if name.lower().endswith(".gguf") and not re.search(rf"mmproj|{_SHARD}", name, re.I)
    ]
    if model.filename in whole:
        return model.filename
    if model.filename is None:
        for ending in (*_PREFERRED_QUANTISATIONS, ""):
            matches = [name for name in whole if name.lower().endswith(f"{ending}.gguf")]
            if len(matches) == 1:
                return matches[0]
    raise InputError(
        f"Set AGENTKIT_EMBEDDED_MODEL to {model.repository}:FILE, where FILE is a whole model in "
        f"one GGUF file. The repository has: {', '.join(whole) or 'no such file'}."
    )


def _plan_conversion(model: HubModel, repository: Repository) -> Plan:
    def document(name: str) -> dict[str, Any]:
        if name not in repository.filenames:
            raise ValueError(f"it has no {name}")
        file = repository.file(name)
        return dict(json.loads(file.read(0, file.size)))

    config = document("config.json")
    check_architecture(config)
    vocabulary = Vocabulary(document("tokenizer.json"), document("tokenizer_config.json"), config)
    names = [n for n in repository.filenames if re.fullmatch(rf"model{_SHARD}\.safetensors", n)]
    if "model.safetensors" in repository.filenames:
        names = ["model.safetensors"]
    if not names:
        raise ValueError("it has no model.safetensors")
    shards = [repository.file(name) for name in names]
    tensors = [tensor for n, shard in enumerate(shards) for tensor in list_tensors(shard.read, n)]
    return Plan(Download(shards, model.downloads), Conversion(config, vocabulary, tensors))
