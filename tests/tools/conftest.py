import pytest

from agentkit.cancellation import Cancellation
from agentkit.models.keys import Keyring
from agentkit.presets.schema import ToolSpec
from agentkit.tools import python_tools
from agentkit.tools.base import ToolContext
from agentkit.tools.toolbox import Toolbox


@pytest.fixture(autouse=True)
def _no_registered_tools(monkeypatch):
    monkeypatch.setattr(python_tools, "_from_programs", {})


@pytest.fixture
def call():
    """Calls one tool through a toolbox of its own."""

    def call(use, text, *, shared=None, cancellation=None, model=None, keys=None, **settings):
        spec = ToolSpec(use=use, **settings)
        context = ToolContext(cancellation or Cancellation(), model)
        return Toolbox([spec], Keyring(keys or {}), shared).call(spec.name, text, context)

    return call
