"""With `parser: langchain`, a run equals that of LangChain's own `AgentExecutor`."""

import random
from collections import Counter

import pytest
from langchain_classic.agents import AgentExecutor, ZeroShotAgent, create_react_agent
from langchain_classic.agents.mrkl.prompt import FORMAT_INSTRUCTIONS, PREFIX, SUFFIX
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import Tool, tool
from langchain_openai import ChatOpenAI, OpenAI

import agentkit
from agentkit.models.connections import Connection, save_connection
from agentkit.presets.schema import Preset
from agentkit.tools import python_tools
from tests.support.model_server import in_turn

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

RUNS = 40
NAMES = ["shout", "count", "Look up"] * 3 + ["Oracle", "SHOUT", "`count`", "", "count(x)", "None"]
INPUTS = ["abc", '"quoted"', "'x'", "two\nlines", "", " padded  ", '{"text": "é"}', 'SELECT "a"']
THOUGHTS = [" I should act.", "", "Thought: {braces} 🦜", "<think>Action: no</think>", "\n"]
ENDINGS = [
    *[""] * 6,
    "\n",
    "\nObservation: made up",
    "\n\tObservation: made up",
    "\nObservations differ",
    " Observation: on one line",
    "\n**Observation:** bold",
    "\nObservation: made up\nThought: Done.\nFinal Answer: made up",
    "\nAction: count\nAction Input: second",
    "\nFinal Answer: too early",
]


def completion(rng):
    thought, name, text = rng.choice(THOUGHTS), rng.choice(NAMES), rng.choice(INPUTS)
    action = f"{thought}\nAction: {name}\nAction Input: {text}"
    answer = f"{thought}\nFinal Answer: {text}"
    odd = [
        action.replace("Action:", "Action 1:").replace("Action Input", "Action 1 Input"),
        action.replace("\n", "\r\n"),
        action.replace("Action Input:", "Action Input :"),
        action.lower(),
        f"{thought}\nAction: {name}",
        f"{answer}\n\nQuestion: More?\n{action}",
        f"```\n{action}\n```",
        thought,
    ]
    return rng.choices([action, answer, rng.choice(odd)], [6, 2, 3])[0] + rng.choice(ENDINGS)


@pytest.fixture
def calls():
    return []


@pytest.fixture
def tools(monkeypatch, calls):
    @tool
    def shout(text: str) -> str:
        """Shouts a text.

        It has a second paragraph.
        """
        calls.append(("shout", text))
        return text.upper()

    @tool
    def count(words: str) -> int:
        """Counts characters."""
        calls.append(("count", words))
        return len(words)

    def look_up(query, callbacks=None):
        calls.append(("Look up", query))
        return [{"hit": query}]

    monkeypatch.setattr(python_tools, "_from_programs", {})
    made = [shout, count, Tool("Look up", look_up, "Finds things.")]
    for each in made:
        agentkit.register_tool(each)
    return made


def langchains_agent(dialect, model, tools):
    if dialect == "mrkl":
        return ZeroShotAgent.from_llm_and_tools(model, tools)
    template = "\n\n".join([PREFIX, "{tools}", FORMAT_INSTRUCTIONS, SUFFIX])
    return create_react_agent(model, tools, PromptTemplate.from_template(template))


def traffic(server, calls):
    """What was sent to the model and the tools since the last look."""
    seen = server.prompts, [request.get("stop") for request in server.requests], list(calls)
    server.bodies.clear()
    calls.clear()
    return seen


@pytest.mark.parametrize("kind", ["chat", "completion"])
@pytest.mark.parametrize("dialect", ["mrkl", "react"])
def test_runs_equal_langchains(server, tools, calls, dialect, kind):
    rng, met = random.Random(dialect + kind), Counter()
    server.chunk = 16
    save_connection(Connection("local", server.base_url, kind))
    model = (ChatOpenAI if kind == "chat" else OpenAI)(model="stand-in", temperature=0)
    agent = langchains_agent(dialect, model, tools)
    preset = Preset(
        tools=[{"use": each.name} for each in tools],
        tool_line="{name}{signature} - {description}",
        dialect=dialect,
        parser="langchain",
        model="local:stand-in",
    )
    for _ in range(RUNS):
        replies = [completion(rng) for _ in range(4)]
        question = rng.choice(["Why?", "Is {input} a\nplaceholder? "])
        handled, steps = rng.random() < 0.6, rng.randint(1, 4)
        server.stop = rng.choice(["honour", "honour", "ignore", "include", "leak"])

        server.script = in_turn(*replies)
        executor = AgentExecutor(
            agent=agent, tools=tools, handle_parsing_errors=handled, max_iterations=steps
        )
        observations, answer = [], None
        try:
            for turn in executor.iter({"input": question}):
                observations += [str(result) for _, result in turn.get("intermediate_step", ())]
                answer = turn.get("output")
        except ValueError as error:
            assert "output parsing error" in str(error)
        expected = traffic(server, calls)

        server.script = in_turn(*replies)
        run = agentkit.run(preset, question, handle_parsing_errors=handled, max_steps=steps)
        assert traffic(server, calls) == expected, replies
        assert [step.prompt for step in run.steps] == expected[0]
        assert [s.observation for s in run.steps if s.observation is not None] == observations
        assert (run.answer, run.outcome == "error") == (answer, answer is None), replies
        met[run.outcome] += 1
        met["unknown tool"] += any("not a valid tool" in text for text in observations)
        met["handled error"] += any(text.startswith("Invalid") for text in observations)
        met["polluted input"] += any("Observ" in text for _, text in expected[2])
    assert len(+met) == 6, met


def test_a_tool_without_annotations_gets_its_input_as_text(server, tools, calls):
    @tool
    def echo(text):
        """Says it again."""
        calls.append(text)

    agentkit.register_tool(echo)
    server.script = in_turn("Action: echo\nAction Input: [1, 2]", "Final Answer: Done")
    agentkit.run(Preset(tools=[{"use": "echo"}], model="openai:stand-in", parser="langchain"), "?")
    app_call = calls.pop()
    echo.run("[1, 2]")
    assert calls == [app_call]
