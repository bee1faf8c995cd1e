"""What presets and labels may be called, so that a reference can be read in only one way."""

import re

from agentkit.errors import InputError
from agentkit.presets.schema import Preset

FILE_ENDINGS = (".yaml", ".yml")
_LABEL = re.compile(r"[^\W\d][\w.-]{0,59}")


def is_path(reference: str) -> bool:
    return bool({"/", "\\"} & set(reference)) or reference.lower().endswith(FILE_ENDINGS)


def checked_name(name: str) -> str:
    name = name.strip()
    if not name:
        raise InputError("A preset needs a name to be saved. Give it one.")
    if len(name) > 200 or is_path(name) or re.search(r"[@:\x00-\x1f\ud800-\udfff]", name):
        raise InputError(
            f"A preset cannot be saved as {name[:60]!r}. Choose a name of one line and up to 200 "
            "characters, without @ : / or \\, that does not end in .yaml or .yml."
        )
    return name


def checked_label(label: str) -> str:
    label = label.strip()
    if not _LABEL.fullmatch(label) or label == "latest":
        raise InputError(
            f"{label[:60]!r} cannot be a label. Choose one word of up to 60 characters that starts "
            "with a letter, such as production. `latest` always means the newest version."
        )
    return label


def searched_text(preset: Preset) -> str:
    return " ".join((preset.name, preset.about[:2000], *preset.tool_names)).casefold()
