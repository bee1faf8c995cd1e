"""Presets as YAML files: one to a document, and any number of documents to a file."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from types import NoneType
from typing import Any, get_args

import yaml
from pydantic import BaseModel

from agentkit.errors import InputError
from agentkit.presets import plain_yaml
from agentkit.presets.schema import MAX_SHORT_CHARS, Labels, Preset, Sampling, ToolSpec

_NESTED: dict[str, type[BaseModel]] = {"tools": ToolSpec, "labels": Labels, "sampling": Sampling}
_BREAKS_OUTSIDE_QUOTES = re.compile("[\x85\u2028\u2029]")


def read_bytes(path: str | Path) -> bytes:
    """A file's content, read no further than is needed to see that it is too large."""
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(plain_yaml.MAX_BYTES + 1)
    except (OSError, ValueError, RuntimeError) as error:
        reason = getattr(error, "strerror", error)
        raise InputError(f"{path} cannot be read ({reason}). Check the path.") from None


def load_file(path: str | Path) -> Preset:
    """The one preset in a file. Without a name of its own, it takes the file's."""
    preset, *others = loads(read_bytes(path), str(path))
    if others:
        raise InputError(
            f"{path} holds {len(others) + 1} presets, and one was expected. "
            "Import it with `agentkit presets import`, then use them by name."
        )
    return preset if preset.name else preset.changed({"name": Path(path).stem[:MAX_SHORT_CHARS]})


def loads(data: bytes | str, source: str = "The file") -> list[Preset]:
    """Every preset in YAML text, as documents or as a list. `source` names it in errors."""
    presets: list[Preset] = []
    for document in plain_yaml.documents(data, source):
        for item in document if isinstance(document, list) else [document]:
            place = f"{source} (preset {len(presets) + 1})" if presets else source
            presets.append(Preset.from_data(_typed(item, Preset), place))
    if not presets:
        raise InputError(f"{source} is empty. A preset has keys such as prefix, suffix and tools.")
    return presets


def dumps(presets: Preset | Iterable[Preset]) -> str:
    """YAML from which `loads` gives back equal presets. Write it as UTF-8."""
    return yaml.dump_all(
        map(_written, [presets] if isinstance(presets, Preset) else presets),
        Dumper=_Dumper,
        sort_keys=False,
        allow_unicode=True,
        width=sys.maxsize,
    )


def _typed(data: Any, model: type[BaseModel]) -> Any:
    """Settles what the schema cannot from text alone: the format number, and what null means."""
    if not isinstance(data, dict):
        return data
    typed: dict[str, Any] = {}
    for key, value in data.items():
        field = model.model_fields.get(key)
        if field and isinstance(value, plain_yaml.Nothing) and field.annotation is not str:
            if NoneType in get_args(field.annotation):
                typed[key] = None
        elif key == "format" and isinstance(value, str) and re.fullmatch(r"[0-9]{1,9}", value):
            typed[key] = int(value)
        elif key in _NESTED and isinstance(value, list):
            typed[key] = [_typed(item, _NESTED[key]) for item in value]
        else:
            typed[key] = _typed(value, _NESTED[key]) if key in _NESTED else value
    return typed


def _written(preset: Preset) -> dict[str, Any]:
    """All that the model reads is written out; a tool's untouched settings are not."""
    tools = []
    for tool in preset.tools:
        shown = {"name", "description", *tool.model_dump(exclude_defaults=True)}
        tools.append(tool.model_dump(include=shown | ({"otherwise"} if tool.table else set())))
    return preset.model_dump(mode="json") | {"tools": tools}


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # PyYAML itself turns to double quotes where a block would lose a space or a character.
        style = '"' if _BREAKS_OUTSIDE_QUOTES.search(text) else "|" if "\n" in text else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)
