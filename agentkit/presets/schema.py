"""What a preset may hold. It is pure data: no endpoint, key, file or import can be named."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from agentkit.errors import InputError
from agentkit.presets.stock import stock_text
from agentkit.presets.validation import describe_errors

FORMAT = 1
MAX_TEXT_CHARS = 200_000
MAX_SHORT_CHARS = 200
MAX_TOOLS = 128
MAX_STOPS = 16
MAX_STEPS = 1000
MAX_TOKENS = 1_000_000

StopMode = Literal["server", "client", "off"]
Dialect = Literal["mrkl", "react", "native"]
ParserName = Literal["tolerant", "langchain"]
ReasoningEffort = Literal["none", "minimal", "low", "medium", "high", "xhigh"]

Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS)]
Short = Annotated[str, Field(min_length=1, max_length=MAX_SHORT_CHARS)]

BUILT_IN_TOOLS: dict[str, tuple[str, str]] = {
    "calculator": ("Calculator", "Works out one arithmetic expression, such as 12 * (3 + 4)."),
    "llm-math": ("Math", "Answers a maths question that is asked in words."),
    "reverse": ("reverse_string", "Writes a text backwards."),
    "length": ("get_text_length", "Counts the characters in a text."),
    "canned": ("Lookup", "Looks up one entry in a table."),
    "wikipedia": ("Wikipedia", "Finds people, places and events. The input is a search query."),
    "serpapi": ("Search", "Searches the web for current facts. The input is a search query."),
    "tavily": ("Search", "Searches the web for current facts. The input is a search query."),
    "documents": ("Documents", "Searches the user's documents. The input is a search query."),
}
"""The name and description that each `use` starts with."""


class Data(BaseModel):
    """Immutable, and strict about keys, so that a stranger's file cannot slip a setting in."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False
    )


class ToolSpec(Data):
    use: Annotated[str, Field(pattern=r"^[\w][\w -]*$", max_length=200)]
    """A built-in tool, or the name of a Python tool that the operator registered."""
    name: Short = "Tool"
    description: Text | None = None
    """None: a Python tool's own description."""
    timeout: Annotated[float, Field(gt=0, le=3600)] = 30
    max_chars: Annotated[int, Field(ge=20, le=1_000_000)] = 4000
    results: Annotated[int, Field(ge=1, le=20)] = 3
    """Search tools: how many hits."""
    table: Annotated[dict[Text, Text], Field(max_length=10_000)] = {}
    """`canned`: input to result."""
    otherwise: Text = "Nothing found."
    """`canned`: the result for any other input."""
    collection: Short | None = None
    """`documents`: the name of a local collection."""

    @model_validator(mode="before")
    @classmethod
    def _start_from_defaults(cls, data: Any) -> Any:
        if not (isinstance(data, dict) and isinstance(data.get("use"), str)):
            return data
        name, description = BUILT_IN_TOOLS.get(data["use"], (data["use"], None))
        return {"name": name, "description": description, **data}


class Labels(Data):
    """The keywords of the format, without their colon."""

    question: Short = "Question"
    thought: Short = "Thought"
    action: Short = "Action"
    action_input: Short = "Action Input"
    observation: Short = "Observation"
    final_answer: Short = "Final Answer"


class Sampling(Data):
    """None leaves a setting out of the request."""

    temperature: Annotated[float, Field(ge=0, le=2)] | None = 0
    max_tokens: Annotated[int, Field(ge=1, le=MAX_TOKENS)] | None = None
    top_p: Annotated[float, Field(gt=0, le=1)] | None = None
    seed: int | None = None
    reasoning_effort: ReasoningEffort | None = None


class Preset(Data):
    format: Literal[1] = 1
    name: Annotated[str, Field(max_length=MAX_SHORT_CHARS)] = ""
    about: Text = ""
    """One line on what it is for or what it teaches."""

    prefix: Text = Field(default_factory=lambda: stock_text("prefix"))
    format_instructions: Text = Field(default_factory=lambda: stock_text("format_instructions"))
    suffix: Text = Field(default_factory=lambda: stock_text("suffix"))
    tool_line: Text = "{name}: {description}"
    tools: Annotated[tuple[ToolSpec, ...], Field(max_length=MAX_TOOLS)] = ()

    dialect: Dialect = "mrkl"
    labels: Labels = Labels()
    stop_mode: StopMode = "server"
    observation_stop: Annotated[tuple[Short, ...], Field(max_length=MAX_STOPS)] | None = None
    """None: the dialect's own."""
    stop: Annotated[tuple[Short, ...], Field(max_length=MAX_STOPS)] = ()
    """Further stop strings, which hold in every stop mode."""
    parser: ParserName = "tolerant"
    handle_parsing_errors: bool = False
    """With LangChain's parser: send a parse error back to the model instead of ending the run."""
    retry_message: Text = (
        "That reply had no action and no answer. Write '{action}:' with one of [{tool_names}] "
        "and then '{action_input}:', or write '{final_answer}:'."
    )
    """What the tolerant parser tells a model that asked for nothing."""

    model: Short = "embedded"
    sampling: Sampling = Sampling()
    max_steps: Annotated[int, Field(ge=1, le=MAX_STEPS)] = 15
    max_seconds: Annotated[float, Field(gt=0, le=86_400)] = 600

    questions: Annotated[tuple[Text, ...], Field(max_length=1000)] = ()
    variables: Annotated[dict[Short, Text], Field(max_length=100)] = {}
    """Values for the template's own inputs, used where the caller gives none."""

    @field_validator("stop_mode", mode="before")
    @classmethod
    def _read_bare_off(cls, value: Any) -> Any:
        # YAML reads an unquoted `off` as false.
        return "off" if value is False else value

    @classmethod
    def from_data(cls, data: Any, source: str = "The preset") -> Self:
        """Validates plain data; `source` names it in the error."""
        found = data.get("format") if isinstance(data, dict) else None
        if isinstance(found, int) and found > FORMAT:
            raise InputError(
                f"{source} has format {found}, and this version reads format {FORMAT}. "
                "Upgrade ReAct Playground to open it."
            )
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise InputError(describe_errors(source, error, cls)) from None

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A variant of this preset. `labels` and `sampling` may be given in part."""
        data = dict(self)
        for key, value in changes.items():
            partial = key in ("labels", "sampling") and isinstance(value, dict)
            data[key] = {**dict(data[key]), **value} if partial else value
        return self.from_data(data)

    @property
    def tool_names(self) -> tuple[str, ...]:
        return tuple(tool.name for tool in self.tools)

    @property
    def observation_stops(self) -> tuple[str, ...]:
        """The strings that keep the model from writing a tool's result."""
        if self.observation_stop is None or self.dialect == "native":
            return usual_stops(self.dialect, self.labels.observation)
        return self.observation_stop


def usual_stops(dialect: Dialect, label: str) -> tuple[str, ...]:
    """The Observation stops that LangChain sends."""
    return {"mrkl": (f"\n{label}:", f"\n\t{label}:"), "react": (f"\n{label}",), "native": ()}[
        dialect
    ]
