"""The keys of the search tools, and the operator's own tools."""

from agentkit.tools import python_tools
from agentkit.ui import panel
from agentkit.ui.settings.key_menu import KeySlot, key_menu
from agentkit.ui.settings.layout import card, row, section

_SEARCHES = {"serpapi": "SERPAPI_API_KEY", "tavily": "TAVILY_API_KEY"}


def draw() -> None:
    section("Web search", "These two tools need a key. Wikipedia needs none.")
    for use, variable in _SEARCHES.items():
        slot = KeySlot(variable, variable)
        with card(use), row(use, slot.status):
            key_menu(slot)
    section("Python tools", "Your own @tool functions, which any preset can then use.")
    tools = python_tools.registered()
    for name, tool in tools.items():
        with card(f"tool_{name}"):
            effects = "read-only" if tool.read_only else "may have side effects"
            row(name, tool.tool.description, effects)
    if not tools:
        panel.say("None is registered. To add some, start the app with: agentkit ui --tools FILE")
