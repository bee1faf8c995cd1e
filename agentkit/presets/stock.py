"""LangChain's stock ReAct prompt, taken from the installed package."""

import runpy
from functools import cache
from importlib.metadata import distribution
from typing import Literal


@cache
def _texts() -> dict[str, str]:
    # Importing the module by name would load all of LangChain's agents: 1.4 s for three strings.
    module = distribution("langchain-classic").locate_file(
        "langchain_classic/agents/mrkl/prompt.py"
    )
    return runpy.run_path(str(module))


def stock_text(part: Literal["prefix", "format_instructions", "suffix"]) -> str:
    return _texts()[part.upper()]
