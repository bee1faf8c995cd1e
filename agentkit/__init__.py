"""ReAct Playground: see what an agent read, what it wrote, and what it made up."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agentkit.agent.findings.explain import explain as explain
    from agentkit.agent.records import Run as Run
    from agentkit.agent.verdict import verdict as verdict
    from agentkit.agent.wrapper import with_client_stop as with_client_stop
    from agentkit.api.presets import load_preset as load_preset
    from agentkit.api.presets import prompt as prompt
    from agentkit.api.running import compare as compare
    from agentkit.api.running import rerun as rerun
    from agentkit.api.running import run as run
    from agentkit.api.running import stream as stream
    from agentkit.api.runs import export_runs as export_runs
    from agentkit.api.runs import get_run as get_run
    from agentkit.api.runs import import_runs as import_runs
    from agentkit.api.runs import list_runs as list_runs
    from agentkit.errors import AgentkitError as AgentkitError
    from agentkit.errors import InputError as InputError
    from agentkit.presets.schema import Preset as Preset
    from agentkit.tools.python_tools import register_tool as register_tool

__version__ = "0.1.0"

# Each name is imported when it is first used, so that the command line starts quickly.
_HOMES = {
    "AgentkitError": "errors",
    "InputError": "errors",
    "Preset": "presets.schema",
    "Run": "agent.records",
    "compare": "api.running",
    "explain": "agent.findings.explain",
    "export_runs": "api.runs",
    "get_run": "api.runs",
    "import_runs": "api.runs",
    "list_runs": "api.runs",
    "load_preset": "api.presets",
    "prompt": "api.presets",
    "register_tool": "tools.python_tools",
    "rerun": "api.running",
    "run": "api.running",
    "stream": "api.running",
    "verdict": "agent.verdict",
    "with_client_stop": "agent.wrapper",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'agentkit' has no attribute {name!r}")
    return getattr(import_module(f"agentkit.{_HOMES[name]}"), name)
