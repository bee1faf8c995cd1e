import asyncio
import time

import pytest
from langchain_classic.agents import AgentExecutor, ZeroShotAgent, create_react_agent
from langchain_classic.agents.mrkl.prompt import FORMAT_INSTRUCTIONS, PREFIX, SUFFIX
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import FakeListLLM, FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import Tool
from langchain_openai import ChatOpenAI, OpenAI

from agentkit.agent.wrapper import with_client_stop
from agentkit.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
each_model = pytest.mark.parametrize("model", [ChatOpenAI, OpenAI])
STEP = " Look.\nAction: Search\nAction Input: otters"


def executor(llm, kind):
    products = {"37593 * 67": "2518731"}
    tools = [Tool("Calculator", lambda text: products[text], "Multiplies.")]
    if kind == "mrkl":
        return AgentExecutor(agent=ZeroShotAgent.from_llm_and_tools(llm, tools), tools=tools)
    prompt = PromptTemplate.from_template(f"{PREFIX}\n{{tools}}\n{FORMAT_INSTRUCTIONS}\n{SUFFIX}")
    return AgentExecutor(agent=create_react_agent(llm, tools, prompt), tools=tools)


def text_of(reply):
    return reply if isinstance(reply, str) else reply.content


@each_model
@pytest.mark.parametrize("kind", ["mrkl", "react"])
@pytest.mark.parametrize("habit", ["refuse", "ignore", "leak"])
def test_a_stock_agent_works_again(server, model, kind, habit):
    server.stop, question = habit, {"input": "What is 37593 * 67?"}
    with pytest.raises(Exception, match=r"Unsupported parameter|both a final answer|Observ"):
        executor(model(model="stand-in"), kind).invoke(question)
    server.bodies.clear()

    agent = executor(with_client_stop(model(model="stand-in")), kind)
    assert agent.invoke(question)["output"] == "2518731"
    assert asyncio.run(agent.ainvoke(question))["output"] == "2518731"
    assert ["stop" in request for request in server.requests] == [False] * 4


@pytest.mark.parametrize(
    "make",
    [
        lambda: ChatOpenAI(model="stand-in", stop=["END"]),
        lambda: ChatOpenAI(model="stand-in", extra_body={"stop": "END"}),
        lambda: ChatOpenAI(model="stand-in").bind(stop=["END"], seed=1),
        lambda: OpenAI(model="stand-in", model_kwargs={"stop": ["END"]}),
    ],
)
def test_a_stop_set_on_the_model_is_applied_here_and_not_sent(server, make):
    server.stop, server.script, original = "refuse", lambda _: "one END two", make()
    assert text_of(with_client_stop(original).invoke("Count")) == "one "
    with pytest.raises(Exception, match="Unsupported parameter"):
        original.invoke("Count")


@each_model
@pytest.mark.parametrize("asynchronous", [False, True])
def test_the_stream_is_closed_and_shows_nothing_past_the_cut(server, model, asynchronous):
    server.script = lambda _: {"text": f"{STEP}\n**Tool Output:** many", "fault": "hang"}
    llm = with_client_stop(model(model="stand-in"))

    async def gather():
        return [chunk async for chunk in llm.astream("Go")]

    chunks = asyncio.run(gather()) if asynchronous else list(llm.stream("Go"))
    assert "".join(map(text_of, chunks)) == STEP
    deadline = time.monotonic() + 10
    while not server.dropped and time.monotonic() < deadline:
        time.sleep(0.01)
    assert server.dropped == 1


@each_model
def test_an_answer_streams_and_keeps_its_own_observation_line(server, model):
    answer = "Final Answer: Add vinegar to chalk.\nObservation: it fizzes."
    server.script = lambda _: answer
    stream = with_client_stop(model(model="stand-in")).stream("Go", stop=["\nObservation"])
    pieces = [text for chunk in stream if (text := text_of(chunk))]
    assert "".join(pieces) == answer
    assert len(pieces) > 5


def test_a_model_that_cannot_stream_is_cut_afterwards():
    reply = f"{STEP}\nObservation: many"
    for model in (
        FakeListLLM(responses=[reply]),
        FakeMessagesListChatModel(responses=[AIMessage(reply)]),
    ):
        assert text_of(with_client_stop(model).invoke("Go")) == STEP
        assert text_of(asyncio.run(with_client_stop(model).ainvoke("Go"))) == STEP


@each_model
def test_callbacks_see_one_call_that_ends_well(server, model):
    seen = []

    class Handler(BaseCallbackHandler):
        def on_llm_end(self, response, **_):
            seen.append(response.generations[0][0].text)

        def on_llm_error(self, error, **_):
            seen.append(error)

    server.script = lambda _: f"{STEP}\nObservation: many"
    with_client_stop(model(model="stand-in", callbacks=[Handler()])).invoke("Go")
    assert seen == [STEP]


def test_anything_but_a_model_is_refused():
    with pytest.raises(InputError, match="Wrap the model first"):
        with_client_stop(FakeListLLM(responses=["x"]).with_retry())
