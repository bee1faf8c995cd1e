"""Reading whatever a user brings: preset YAML, a link, a saved LangChain prompt or a template."""

import re
from pathlib import PurePath
from typing import Literal

from agentkit.errors import InputError
from agentkit.presets import files, langchain_import, links, plain_yaml
from agentkit.presets.schema import Preset
from agentkit.store import names

Kind = Literal["presets", "link", "langchain-prompt", "template"]

_LINK = re.compile(rf"""[<("']?(?:https?://|\S*[?&]{links.PARAMETER}=|p[0-9]{{1,4}}H4)""")
_LINK_START_CHARS = 2000
_FIRST_LINE = re.compile(r"^(?!#|---|%YAML)[ \t]*+[^\s#].*", re.MULTILINE)
_ANY_KEY = re.compile(r"""[\s"'\[{-]*+(?:[a-z_]++["']?\s*+[:=]|$)""")
_OWN_KEY = re.compile(
    r"""^[ \t"'-]*+(?:prefix|suffix|format_instructions|tool_line|dialect|stop_mode|_type)"""
    r"""["' \t]*+[:=|]|^[ \t-]*+format[ \t]*+:[ \t]*+[0-9]""",
    re.MULTILINE | re.IGNORECASE,
)


def is_link(text: str) -> bool:
    return "{" not in text and bool(_LINK.match(text.lstrip()[:_LINK_START_CHARS]))


def kind_of(text: str, source: str = "The file") -> Kind:
    """Whatever resembles YAML counts as presets, so that a slip in it is reported, not sent."""
    if is_link(text):
        return "link"
    if langchain_import.is_saved_prompt(text):
        return "langchain-prompt"
    first = _FIRST_LINE.search(text)
    if (
        source.lower().endswith((*names.FILE_ENDINGS, ".json"))
        or not first
        or _ANY_KEY.match(first[0])
        or _OWN_KEY.search(text)
    ):
        return "presets"
    if "{input}" in text or "{agent_scratchpad}" in text:
        return "template"
    raise InputError(
        f"{source} is not a preset, a link or a prompt. A preset has keys such as prefix and "
        "suffix, and a LangChain template holds {input} and {agent_scratchpad}."
    )


def read_presets(
    data: bytes | str,
    source: str = "The file",
    *,
    name: str | None = None,
    default_name: str = "",
    base: Preset | None = None,
    kind: Kind | None = None,
) -> list[Preset]:
    """The presets in a file's content or in pasted text. Nothing is saved, fetched or run.

    `source` names it in errors. `name` renames its one preset, and `default_name` is for those
    with none. `base` gives a LangChain prompt its tools, model and limits.
    """
    text = plain_yaml.decode(data, source)
    base = base.changed({"name": ""}) if base else None
    match kind or kind_of(text, source):
        case "link":
            presets = [links.from_url(text)]
        case "langchain-prompt":
            presets = [langchain_import.from_file(text, source, base)]
        case "template":
            # As LangChain reads a template from a file.
            presets = [langchain_import.from_template(re.sub(r"\r\n?", "\n", text), base)]
        case "presets":
            presets = files.loads(text, source)
    if name is None:
        return _with_default_name(presets, default_name)
    if len(presets) > 1:
        raise InputError(f"{source} holds {len(presets)} presets, so one name cannot be given.")
    return [presets[0].changed({"name": names.checked_name(name)})]


def name_from_file(path: str) -> str:
    return PurePath(path).stem[:190]


def _with_default_name(presets: list[Preset], default: str) -> list[Preset]:
    if not default:
        return presets
    return [
        preset
        if preset.name
        else preset.changed({"name": f"{default}-{number}" if len(presets) > 1 else default})
        for number, preset in enumerate(presets, 1)
    ]
