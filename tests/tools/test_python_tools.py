import pytest
from langchain_core.tools import StructuredTool, render_text_description, tool

from agentkit.errors import InputError
from agentkit.models.keys import Keyring
from agentkit.presets.schema import ToolSpec
from agentkit.tools.python_tools import available_uses, register_tool, registered
from agentkit.tools.toolbox import Toolbox, tool_texts

SOURCE = '''
import sys
from langchain_core.tools import tool
from langchain_core.tracers.context import _tracing_v2_is_enabled

@tool
def add(a: int, b: int = 1) -> int:
    """Adds - exactly."""
    return a + b

@tool
async def shout(text: str) -> str:
    """Shouts."""
    return text.upper()

@tool
def total(numbers: list[int]) -> int:
    """Sums."""
    return sum(numbers)

@tool
def area(width: float, height: float) -> float:
    """Multiplies."""
    return width * height

@tool
def traced() -> bool:
    """Says whether LangSmith is listening."""
    return _tracing_v2_is_enabled()

@tool
def leave(text: str) -> str:
    """Exits."""
    sys.exit(3)
'''


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    path = tmp_path / "my_tools.py"
    path.write_text(SOURCE)
    monkeypatch.setenv("AGENTKIT_TOOLS", str(path))
    return path


@pytest.mark.parametrize(
    ("use", "text", "observation"),
    [
        ("add", '{"a": 2, "b": 3}', "5"),
        ("add", '```json\n{"a": 2, "b": 3}\n```', "5"),
        ("add", "2", "3"),
        ("add", '{"b": 3}', "Error: Invalid input. a: Field required."),
        ("area", "2, 3", "Error: The input must be a JSON object with the keys width, height."),
        ("shout", '{"text": "a"} ', '{"TEXT": "A"} '),
        ("total", "[1, 2]", "3"),
        ("leave", "", "Error: The tool ended with SystemExit(3)."),
    ],
)
def test_input_reaches_the_function(call, use, text, observation):
    assert call(use, text).text == observation


def test_ambient_tracing_is_off_inside_a_tool(call):
    from langsmith import tracing_context

    with tracing_context(enabled="local"):
        assert call("traced", "anything").text == "False"


def test_texts_are_langchains():
    texts = tool_texts([ToolSpec(use=use) for use in ("add", "shout", "unknown", "serpapi")])
    assert list(texts) == ["add", "shout"]
    for use, text in texts.items():
        line = render_text_description([registered()[use].tool])
        assert f"{use}{text.signature} - {text.description}" == line


def test_a_function_of_several_arguments_keeps_its_json():
    box = Toolbox([ToolSpec(use="add")], Keyring())
    assert list(box.schemas()[0]["function"]["parameters"]["properties"]) == ["a", "b"]
    assert box.read_call("add", '{"b": 2}') == ("add", '{"b": 2}')


@pytest.mark.parametrize(
    ("source", "message"),
    [("\n1 / 0", "line 2, could not be loaded: ZeroDivisionError"), ("", "defines no tool")],
)
def test_a_bad_file_is_explained(file, source, message):
    file.write_text(source)
    with pytest.raises(InputError, match=message):
        available_uses()


def test_a_built_in_name_cannot_be_taken():
    with pytest.raises(InputError, match="name of a built-in"):
        register_tool(tool("calculator", description="Mine.")(lambda text: text))


def test_a_tool_described_by_a_json_schema_takes_a_text(call):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}}
    register_tool(StructuredTool(name="map", args_schema=schema, func=lambda city: f"In {city}"))
    assert call("map", "Oslo").text == "In Oslo"


def test_errors_name_no_flag_since_pages_show_them_too(call, file, monkeypatch):
    unknown = call("absent", "").text
    monkeypatch.setenv("AGENTKIT_TOOLS", str(file.with_name("absent.py")))
    missing = call("add", "1").text
    assert "AGENTKIT_TOOLS" in unknown
    assert "absent.py is not a Python file" in missing
    assert "--" not in unknown + missing
