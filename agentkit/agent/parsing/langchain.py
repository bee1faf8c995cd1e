"""LangChain's own parsers, called as `AgentExecutor` calls them."""

import re
from dataclasses import dataclass

from agentkit.agent.parsing.reading import Reading
from agentkit.agent.records import Action
from agentkit.presets.schema import Dialect

MAX_CHARS = 100_000
MAX_LABELS = 200
MAX_BLANK_RUN = 100
MAX_STEPS = 20_000_000

_PADDING = re.compile(r"Action([\s\d]*+)")
_LONG_BLANK = re.compile(rf"\s{{{MAX_BLANK_RUN + 1}}}")
_ACTION = re.compile(r"Action\s*+\d*+\s*+:(\s*+)")
_SHOWN_CHARS = 80
_NO_DETAIL = "Invalid or incomplete response"


@dataclass(frozen=True, slots=True)
class LangChainResult:
    action: Action | None = None
    answer: str | None = None
    error: str | None = None
    log: str = ""
    """What `AgentExecutor` adds to the scratchpad ahead of the observation."""
    retry_observation: str | None = None
    """What it tells the model after an error, under `handle_parsing_errors=True`."""


def parse(completion: str, dialect: Dialect) -> LangChainResult:
    if excess := _excess(completion):
        why = f"The completion was not given to LangChain's parser, which is slow on {excess}."
        return LangChainResult(error=why, log=why, retry_observation=_NO_DETAIL)

    from langchain_classic.agents.mrkl.output_parser import MRKLOutputParser
    from langchain_classic.agents.output_parsers import ReActSingleInputOutputParser
    from langchain_core.agents import AgentFinish
    from langchain_core.exceptions import OutputParserException

    parser = MRKLOutputParser() if dialect == "mrkl" else ReActSingleInputOutputParser()
    try:
        parsed = parser.parse(completion)
    except OutputParserException as error:
        log = str(error.llm_output if error.send_to_llm else error)
        observation = str(error.observation) if error.send_to_llm else _NO_DETAIL
        return LangChainResult(error=str(error), log=log, retry_observation=observation)
    if isinstance(parsed, AgentFinish):
        return LangChainResult(answer=parsed.return_values["output"], log=parsed.log)
    action = Action(tool=parsed.tool, input=str(parsed.tool_input))
    return LangChainResult(action=action, log=parsed.log)


def _excess(completion: str) -> str | None:
    """Their pattern rescans the rest of the text for each label, and each space after one."""
    if len(completion) > MAX_CHARS:
        return f"more than {MAX_CHARS:,} characters"
    if completion.count("Action") > MAX_LABELS:
        return f"more than {MAX_LABELS} 'Action' labels"
    if "Action" not in completion:
        return None
    if _LONG_BLANK.search(completion):
        return f"more than {MAX_BLANK_RUN} blank characters in a row"
    scans = sum(1 + len(blank) for blank in _ACTION.findall(completion))
    blanks = sum(len(run) ** 2 for run in _PADDING.findall(completion))
    if scans * (len(completion) + blanks) > MAX_STEPS:
        return "so long a text with so many 'Action' labels"
    return None


def difference(completion: str, reading: Reading, dialect: Dialect) -> str | None:
    """What LangChain's parser would do, where that is not what the model meant."""
    if dialect == "native":
        return None
    result = parse(completion, dialect)
    if _excess(completion):
        return result.error
    if (result.action, result.answer) == (reading.action, reading.answer):
        return None
    if result.error is not None:
        reason = (
            "it has both an action and a final answer"
            if "both a final" in result.error[:60]
            else "it finds no action and no answer"
        )
        return f"LangChain would raise a parsing error: {reason}."
    if result.action is None:
        return f"LangChain would answer {shown(result.answer or '')}."
    if reading.action and reading.action.tool == result.action.tool:
        return f"LangChain would pass {shown(result.action.input)} to the tool."
    tool, value = shown(result.action.tool), shown(result.action.input)
    return f"LangChain would call a tool named {tool} with {value}."


def shown(text: str) -> str:
    """Quoted, on one line, and short."""
    half = _SHOWN_CHARS // 2
    return repr(text if len(text) <= _SHOWN_CHARS else f"{text[:half]}…{text[-half:]}")
