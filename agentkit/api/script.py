"""A preset as a LangChain script that sends the same requests as the app.

A preset's text enters the script only through `python_source`, and never in a comment.
"""

import sys
from itertools import groupby
from typing import Any

from agentkit.agent.asking import OPENAI_MOST_STOPS
from agentkit.api.python_source import Code, block, call, literal
from agentkit.api.script_model import model_source
from agentkit.models.refusals import MANY_STOPS
from agentkit.presets import template
from agentkit.presets.prompt import PARTS, assemble, input_names, retry_text
from agentkit.presets.schema import BUILT_IN_TOOLS, Labels, Preset, ToolSpec
from agentkit.tools.catalog import kind_of

_PARTS_MODULE = "agentkit.api.langchain_parts"
_TAKEN_NAMES = ("self", "help", "stop", "callbacks", "completion", "intermediate_steps")
"""Inputs that LangChain, argparse or the script itself would take for their own."""

_TOOL_CALLING = """\
def answer(inputs):
    messages = [HumanMessage(prompt.format(**inputs))]
    by_name = {{tool.name: tool for tool in tools}}
    calls_left = {max_steps}
    while calls_left:
        reply = agent.invoke(messages)
        if reply.invalid_tool_calls or not (reply.tool_calls or reply.text.strip()):
            raise RuntimeError("The model gave no usable tool call and no answer.")
{finishing}
        messages.append(reply)
        for call in reply.tool_calls[:calls_left]:
            calls_left -= 1
            if call["name"] in by_name:
                result = by_name[call["name"]].invoke(call["args"])
                if by_name[call["name"]].return_direct and len(reply.tool_calls) == 1:
                    return result
            else:
                result = call["name"] + {unknown}
            messages.append(ToolMessage(result, tool_call_id=call["id"]))
    raise RuntimeError("No answer within {max_steps} steps.")"""
_FINISHING = """\
        if not reply.tool_calls:
            return reply.text.strip()"""
_FINISHING_AT_A_STOP = """\
        text = cut_at_stop(reply.text, {stop})
        if text != reply.text or not reply.tool_calls:
            return text.strip()"""


def langchain_script(preset: Preset) -> str:
    """Raises InputError for a template that the app would refuse. Write it as UTF-8."""
    return _Script(preset).text()


class _Script:
    def __init__(self, preset: Preset) -> None:
        self.preset, self.model = preset, model_source(preset)
        self.imports = {"import argparse", *self.model.imports}
        self.native = preset.dialect == "native"
        self.adapts = self.native or preset.parser == "tolerant"
        self.stop_refused = self.adapts and "stop" in self.model.refused
        self.stops_on_client = preset.stop_mode == "client" or (
            preset.stop_mode == "server" and self.stop_refused
        )
        own = input_names(preset)
        self.inputs = {name: name for name in own}
        for name in set(own).intersection(_TAKEN_NAMES):
            while self.inputs[name] in own:
                self.inputs[name] += "_"

    def text(self) -> str:
        body = [
            f"TEMPLATE = {block(self._template())}",
            self.model.code,
            self._tools(),
            self._prompt(),
            self._tool_calling_agent() if self.native else self._text_agent(),
        ]
        main = self._main()
        gap = "\n" if self.native else ""
        return "\n\n".join([self._docstring(), self._imports(), *body, gap + main]) + "\n"

    def _use(self, module: str, name: str) -> str:
        self.imports.add(f"from {module} import {name}")
        return name

    def _imports(self) -> str:
        def group(line: str) -> int:
            package = line.split()[1].partition(".")[0]
            return 0 if package in sys.stdlib_module_names else 2 if package == "agentkit" else 1

        ordered = sorted(self.imports, key=lambda line: (group(line), line[0] == "f", line))
        return "\n\n".join(
            "\n".join(
                f"{start}import {', '.join(line.partition('import ')[2] for line in same)}"
                if start
                else "\n".join(same)
                for start, same in groupby(lines, lambda line: line.partition("import ")[0])
            )
            for _, lines in groupby(ordered, group)
        )

    def _docstring(self) -> str:
        needs = [self.model.needs]
        for tool in self.preset.tools:
            if tool.use not in BUILT_IN_TOOLS:
                needs.append("Set AGENTKIT_TOOLS to the Python file that defines your own tools.")
            elif tool.use == "documents":
                needs.append("Documents are searched in this computer's collections.")
                needs.append("One that has OpenAI's embeddings needs OPENAI_API_KEY.")
            elif key := kind_of(tool).key:
                needs.append(f"Set {key}.")
        title = " ".join(self.preset.name.split()) or "An agent"
        lines = [f"{title}, exported from ReAct Playground.", "", *dict.fromkeys(needs), ""]
        return block("\n".join(lines))

    def _template(self) -> str:
        """The app's own assembly, with each placeholder standing for itself."""
        marks = {name: f"{{{new}}}" for name, new in self.inputs.items()}
        mirror = self.preset.model_copy(
            update={
                "tools": (ToolSpec(use="canned", name="{tool_names}"),),
                "tool_line": "{{tools}}",
            }
        )
        written = {"scratchpad": "{agent_scratchpad}"}
        return "".join(
            template.escape(s.text) if s.origin in PARTS else written.get(s.origin, s.text)
            for s in assemble(mirror, "{input}", marks).segments
        )

    def _tools(self) -> str:
        if not self.preset.tools:
            return "tools = []"
        settings = [
            tool.model_dump(
                include={"name", "description", *tool.model_dump(exclude_defaults=True)}
            )
            for tool in self.preset.tools
        ]
        options: dict[str, Any] = {"native": True} if self.native else {}
        if any(tool.use == "llm-math" for tool in self.preset.tools):
            options["model"] = Code("model")
            if "stop" in self.model.refused:
                options["model"] = Code(f"{self._use(_PARTS_MODULE, 'with_client_stop')}(model)")
        return call(f"tools = {self._use(_PARTS_MODULE, 'load_tools')}", *settings, **options)

    def _prompt(self) -> str:
        self._use("langchain_core.prompts", "PromptTemplate")
        preset, lines, values = self.preset, [], dict[str, Any]()
        used = template.placeholders(self._template(), "The template")
        if "tools" in used:
            name = 't.metadata["name"]' if self.native else "t.name"
            fields = {"name": name, "description": "t.description"}
            template.render(preset.tool_line, "tool_line", fields | {"signature": ""})
            if "signature" in template.placeholders(preset.tool_line, "tool_line"):
                fields["signature"] = 't.metadata["signature"]'
            filling = ", ".join(f"{name}={value}" for name, value in fields.items())
            lines.append(f"tool_line = {literal(preset.tool_line)}")
            each = Code(f"tool_line.format({filling})\n    for t in tools")
            lines.append(f"tool_lines = [\n    {each}\n]")
            values["tools"] = Code('"\\n".join(tool_lines)')
        if "tool_names" in used:
            # Under tool calling a tool's own name may differ from its function's.
            listed = Code('", ".join(t.name for t in tools)')
            values["tool_names"] = ", ".join(preset.tool_names) if self.native else listed
        start = "prompt = PromptTemplate.from_template(TEMPLATE)"
        return "\n".join([*lines, call(f"{start}.partial", **values) if values else start])

    def _sent_stops(self) -> list[str]:
        if self.stops_on_client or self.stop_refused:
            return []
        observation = self.preset.observation_stops if self.preset.stop_mode == "server" else ()
        stops = list(dict.fromkeys([*observation, *self.preset.stop]))
        too_many = self.adapts and MANY_STOPS in self.model.refused
        return stops[:OPENAI_MOST_STOPS] if too_many else stops

    def _tool_calling_agent(self) -> str:
        preset, stops = self.preset, self._sent_stops()
        self._use("langchain_core.messages", "HumanMessage")
        self._use("langchain_core.messages", "ToolMessage")
        agent = "agent = model.bind_tools(tools)" if preset.tools else "agent = model"
        finishing = _FINISHING
        if preset.stop and not stops:
            self._use(_PARTS_MODULE, "cut_at_stop")
            finishing = _FINISHING_AT_A_STOP.format(stop=literal(preset.stop, " " * 8))
        loop = _TOOL_CALLING.format(
            max_steps=preset.max_steps,
            finishing=finishing,
            unknown=literal(f" is not a valid tool, try one of [{', '.join(preset.tool_names)}]."),
        )
        return f"{call(f'{agent}.bind', stop=stops) if stops else agent}\n\n\n{loop}"

    def _text_agent(self) -> str:
        preset, labels = self.preset, self.preset.labels
        self._use("langchain_classic.agents", "AgentExecutor")
        self._use("langchain_classic.agents.format_scratchpad", "format_log_to_str")
        self._use("langchain_core.runnables", "RunnablePassthrough")
        cue = f"{labels.thought}:{' ' if preset.dialect == 'react' else ''}"
        prefixes = f"{literal(f'{labels.observation}: ')}, {literal(cue)}"
        lines: list[str] = []
        options: dict[str, Any] = {"stop": preset.stop} if preset.stop else {}
        if labels != Labels() and (self.adapts or self.stops_on_client):
            labelling = f"labels = {self._use(_PARTS_MODULE, 'Labels')}"
            lines.append(call(labelling, **labels.model_dump(exclude_defaults=True)))
            options["labels"] = Code("labels")
        if self.stops_on_client:
            wrapping = f"llm = {self._use(_PARTS_MODULE, 'with_client_stop')}"
            names = Code("[t.name for t in tools]")
            lines.append(
                "# Sends no stop, and closes the stream where a tool's result would begin."
            )
            lines.append(call(wrapping, Code("model"), tool_names=names, **options))
        else:
            stops = self._sent_stops()
            lines.append(call("llm = model.bind", stop=stops) if stops else "llm = model")
        lines.append(self._parser(options))
        asking = "RunnablePassthrough.assign(completion=prompt | llm)" if self.adapts else ""
        executor = call(
            "executor = AgentExecutor",
            agent=Code("agent"),
            tools=Code("tools"),
            max_iterations=preset.max_steps,
            max_execution_time=preset.max_seconds,
            handle_parsing_errors=self.adapts or preset.handle_parsing_errors,
        )
        return "\n".join(lines) + (
            "\n\n\ndef scratchpad(turn):\n"
            f'    return format_log_to_str(turn["intermediate_steps"], {prefixes})\n\n\n'
            "agent = (\n    RunnablePassthrough.assign(agent_scratchpad=scratchpad)\n"
            f"    | {asking or 'prompt | llm'}\n    | parser\n)\n{executor}"
        )

    def _parser(self, options: dict[str, Any]) -> str:
        preset = self.preset
        if preset.parser == "langchain":
            module, name = {
                "mrkl": ("mrkl.output_parser", "MRKLOutputParser"),
                "react": ("output_parsers", "ReActSingleInputOutputParser"),
            }[preset.dialect]
            return f"parser = {self._use(f'langchain_classic.agents.{module}', name)}()"
        return call(
            f"parser = {self._use(_PARTS_MODULE, 'TolerantParser')}",
            Code("tools"),
            retry_message=retry_text(preset),
            **options,
            **({"refuse_inventions": True} if preset.stop_mode == "off" else {}),
        )

    def _main(self) -> str:
        preset = self.preset
        sample = {"nargs": "?", "default": preset.questions[0]} if preset.questions else {}
        lines = [
            "options = argparse.ArgumentParser()",
            call("options.add_argument", "input", metavar="QUESTION", **sample),
        ]
        for name, new in self.inputs.items():
            known = name in preset.variables
            value = {"default": preset.variables[name]} if known else {"required": True}
            lines.append(call("options.add_argument", f"--{new}", **value))
        lines.append("inputs = vars(options.parse_args())")
        lines.append(
            "print(answer(inputs))" if self.native else 'print(executor.invoke(inputs)["output"])'
        )
        indented = "\n".join(lines).replace("\n", "\n    ")
        return f'if __name__ == "__main__":\n    {indented}'
