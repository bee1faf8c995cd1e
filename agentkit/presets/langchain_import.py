"""Presets from LangChain's prompts: pasted text, a saved prompt file, or a LangSmith prompt.

Only text is taken. No object is deserialised, and no path or model that a prompt names is used.
Each function takes `base`, the preset that supplies the rest: name, model, limits and tools.
"""

import json
import os
import re
from typing import Any

from agentkit.errors import InputError
from agentkit.presets import plain_yaml, template, written_tools
from agentkit.presets.schema import MAX_TEXT_CHARS, Preset, ToolSpec
from agentkit.presets.written_tools import PARAGRAPH_BREAK

_TEMPLATE = "The template"
_REACT_TOOL_LINE = "{name}{signature} - {description}"
_KNOWN_TOOLS = {"calculator": "calculator", "wikipedia": "wikipedia"}
_BEGIN = re.compile(r"^Begin\b", re.MULTILINE)
_QUESTION = re.compile(r"\{(?:input|agent_scratchpad)\}")
_LANGSMITH_NAME = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*(?::\w[\w.-]*)?", re.ASCII)
_TIMEOUT_MS = 15_000


def from_template(text: str, base: Preset | None = None) -> Preset:
    """A preset that renders the same bytes as a whole f-string template.

    With `{tools}`, it behaves as under `create_react_agent`, with the tools of `base`. Tool lines
    that are written out, as by `ZeroShotAgent`, become tools; one that neither `base` nor this
    app has is an empty canned table, to fill in or replace.
    """
    base = base or Preset()
    if not text.strip() or len(text) > MAX_TEXT_CHARS:
        raise InputError(
            f"The template has {len(text.strip()):,} characters. "
            f"Paste a whole template, of at most {MAX_TEXT_CHARS:,}."
        )
    if "tools" in template.placeholders(text, _TEMPLATE):
        return base.changed(_split(text) | {"dialect": "react", "tool_line": _REACT_TOOL_LINE})
    if found := written_tools.find(text):
        tools = [_tool(name, said, base) for name, said in found.descriptions.items()]
        settings = {"dialect": "mrkl", "tool_line": found.tool_line, "tools": tools}
        return base.changed(_split(found.template) | settings)
    # With no tools, {tools} adds nothing, and keeps blank lines from being put between the parts.
    gap = PARAGRAPH_BREAK.search(text)
    middle = text.index("\n", gap.start()) + 1 if gap else 0
    parts = _split(f"{text[:middle]}{{tools}}{text[middle:]}")
    return base.changed(parts | {"dialect": "mrkl", "tools": []})


def from_file(data: bytes | str, source: str = "The file", base: Preset | None = None) -> Preset:
    """The content of a JSON or YAML file from `prompt.save()` or `langchain_core.load.dumps`."""
    return _from_saved(_parsed(data, source), source, base or Preset())


def is_saved_prompt(data: bytes | str) -> bool:
    """Whether a file is for `from_file`, as opposed to `files.loads`."""
    try:
        content = _parsed(data, "The file")
    except InputError:
        # Broken JSON should get the message about JSON, not one about a preset's keys.
        return bool(re.search(r'"(_type|lc)":', str(data[:MAX_TEXT_CHARS])))
    keys = set(content) if isinstance(content, dict) else set()
    # A preset with a stray `template` key must be refused, not stripped of all its other keys.
    bare_template = "template" in keys and keys & set(Preset.model_fields) <= {"name"}
    return bare_template or bool(keys & {"_type", "lc"})


def from_langsmith(name: str, api_key: str | None = None, base: Preset | None = None) -> Preset:
    """Fetches `name`, `owner/name` or `name:tag` from LangSmith, or from LANGSMITH_ENDPOINT.

    The key defaults to LANGSMITH_API_KEY. A public prompt needs none.
    """
    name = name.strip()
    if len(name) > 200 or not _LANGSMITH_NAME.fullmatch(name):
        raise InputError(f"{name[:60]!r} is no LangSmith prompt. Write NAME or OWNER/NAME[:TAG].")
    base = base or Preset()
    if not base.name:
        base = base.changed({"name": name.rpartition("/")[2].partition(":")[0]})
    return _from_saved(_pull(name, api_key), f"The LangSmith prompt {name}", base)


def _pull(name: str, api_key: str | None) -> Any:
    from langsmith import Client, utils
    from urllib3 import Retry

    try:
        client = Client(
            # The client would keep the environment that it first saw.
            api_url=os.environ.get("LANGSMITH_ENDPOINT"),
            api_key=api_key or os.environ.get("LANGSMITH_API_KEY"),
            auto_batch_tracing=False,
            timeout_ms=_TIMEOUT_MS,
            retry_config=Retry(total=0, redirect=False),
        )
        # The danger that this flag names lies in deserialising the manifest, which is never done.
        commit = client.pull_prompt_commit(
            name, skip_cache=True, dangerously_pull_public_prompt=True
        )
    except utils.LangSmithNotFoundError:
        advice = "has no such prompt. Check the name; a private prompt needs LANGSMITH_API_KEY."
    except utils.LangSmithAuthError:
        advice = "refused the key. Check LANGSMITH_API_KEY."
    except (utils.LangSmithError, OSError, ValueError, TypeError) as error:
        # The client's own message quotes part of the key.
        advice = f"gave no prompt ({type(error).__name__}). Check LANGSMITH_ENDPOINT and the key."
    else:
        return commit.manifest
    raise InputError(f"{name} cannot be fetched: LangSmith {advice}")


def _parsed(data: bytes | str, source: str) -> Any:
    text = plain_yaml.decode(data, source)
    if not text.lstrip().startswith("{"):
        return next(plain_yaml.documents(text, source), None)
    # YAML is no superset of JSON here: it refuses the surrogate pairs that JSON writes for emoji.
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not valid JSON ({error}). Save the prompt again.") from None


def _from_saved(saved: Any, source: str, base: Preset) -> Preset:
    fields = _template_fields(saved, source)
    if (form := fields.get("template_format", "f-string")) != "f-string":
        raise InputError(
            f"{source} is a {str(form)[:20]} template, and only f-string templates can be "
            "imported. Paste its text, with each variable written as {name}."
        )
    partials = fields.get("partial_variables")
    values = partials if isinstance(partials, dict) else {}
    values = {name: value for name, value in values.items() if isinstance(value, str)}
    written = {name: values.pop(name) for name in ("tools", "tool_names") if name in values}
    text = _with_values(fields["template"], written, source)
    preset = from_template(text, base.changed({"variables": base.variables | values}))
    return preset.changed({"dialect": "react"}) if "tools" in written else preset


def _template_fields(saved: Any, source: str) -> dict[str, Any]:
    """Goes inward through a chain, a chat prompt and its one message, to the template."""
    partials: dict[str, Any] = {}
    while isinstance(saved, dict) and "examples" not in saved:
        if isinstance(own := saved.get("partial_variables"), dict):
            partials = own | partials
        text = saved.get("template")
        if isinstance(text, str) and not isinstance(text, plain_yaml.Nothing):
            return saved | {"partial_variables": partials}
        messages = saved.get("messages")
        if isinstance(messages, list) and len(messages) != 1:
            raise InputError(
                f"{source} has {len(messages)} chat messages, and a preset is sent as one. "
                "Join their text and paste it as one template."
            )
        inner = (saved.get(key) for key in ("kwargs", "first", "prompt"))
        saved = messages[0] if isinstance(messages, list) else next(filter(None, inner), None)
    raise InputError(
        f"{source} holds no template text of its own. A few-shot prompt, or one with a "
        "template_path, cannot be imported: paste the whole template instead."
    )


def _with_values(text: str, values: dict[str, str], source: str) -> str:
    result = ""
    for piece in template.parse(text[: MAX_TEXT_CHARS + 1], _TEMPLATE):
        if isinstance(piece, template.Placeholder) and piece.name not in values:
            result += f"{{{piece.name}}}"
        else:
            result += template.escape(piece if isinstance(piece, str) else values[piece.name])
        if max(len(text), len(result)) > MAX_TEXT_CHARS:
            raise InputError(f"{source} is over {MAX_TEXT_CHARS:,} characters long. Shorten it.")
    return result


def _tool(name: str, description: str, base: Preset) -> dict[str, Any]:
    stand_in = ToolSpec(use=_KNOWN_TOOLS.get(name.lower(), "canned"))
    tool = next((tool for tool in base.tools if tool.name == name), stand_in)
    return dict(tool) | {"name": name, "description": description}


def _split(text: str) -> dict[str, str]:
    """Cuts a template with `{tools}` between paragraphs, so no placeholder is cut in two."""
    starts = [0, *(gap.end() for gap in PARAGRAPH_BREAK.finditer(text))]
    question = _QUESTION.search(text)
    asked = question.start() if question else len(text)
    tools = text.index("{tools}")
    begin = _BEGIN.search(text, min(tools, asked), asked)
    last = max(start for start in starts if start <= (begin.start() if begin else asked))
    first = min((start for start in starts if tools < start <= last), default=last)
    prefix, instructions, suffix = text[:first], text[first:last], text[last:]
    gap = "\n\n"
    usual = f"{gap}{{tools}}{gap}"
    if text.count("{tools}") == 1 and prefix.endswith(usual) and instructions.endswith(gap):
        # This is how the parts are joined when none holds {tools}.
        prefix, instructions = prefix.removesuffix(usual), instructions.removesuffix(gap)
    return {"prefix": prefix, "format_instructions": instructions, "suffix": suffix}
