"""Runs and experiments through the library and the command line."""

import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from langchain_classic.agents import AgentExecutor, create_react_agent
from langchain_core.prompts import PromptTemplate
from langchain_core.tools import Tool
from langchain_openai import ChatOpenAI

import agentkit
from agentkit.api import experiments
from benchmarks.speed.common import MODEL, Row, empty_home, in_turns, serving, timed
from tests.support.app import AGENTKIT


def sums(count: int) -> list[dict[str, str]]:
    rng = random.Random(count)
    pairs = [(rng.randrange(10**4, 10**5), rng.randrange(100, 1000)) for _ in range(count)]
    return [{"question": f"What is {a} * {b}?", "answer": str(a * b)} for a, b in pairs]


def experiment(count: int, concurrency: int) -> float:
    plan = experiments.Plan.of(
        variants=experiments.cross([agentkit.load_preset("react", model=MODEL)])
    )
    dataset = experiments.dataset_from_rows(sums(count))
    pace = experiments.Pace.of(concurrency=concurrency)

    def work() -> None:
        (variant,) = experiments.run(plan, dataset, pace).variants
        assert variant.runs == count and variant.value("accuracy") == 1

    return timed(work)


def executor(count: int, concurrency: int) -> float:
    """LangChain at its quickest: not streamed, and storing nothing."""

    def multiply(text: str) -> str:
        left, right = text.split("*")
        return str(int(left) * int(right))

    stock = agentkit.load_preset("react")
    template = "\n\n".join([stock.prefix, "{tools}", stock.format_instructions, stock.suffix])
    tools = [Tool("Calculator", multiply, "Works out one arithmetic expression.")]
    agent = create_react_agent(
        ChatOpenAI(model="stand-in"),
        tools,
        PromptTemplate.from_template(template),
        stop_sequence=["\nObservation", "\nQuestion:"],
    )
    runner = AgentExecutor(agent=agent, tools=tools, stream_runnable=False)

    def one(row: dict[str, str]) -> None:
        assert runner.invoke({"input": row["question"]})["output"] == row["answer"]

    with ThreadPoolExecutor(concurrency) as pool:
        return timed(lambda: list(pool.map(one, sums(count))))


def each_further_run(run: Callable[[int, int], float], concurrency: int) -> float:
    """In milliseconds, and without the cost of starting."""
    return run(1100, concurrency) - run(100, concurrency)


def one_more_run() -> Iterator[Row]:
    with empty_home(), serving("instant"):
        for concurrency in (1, 4):
            ours, theirs = in_turns(
                5, *(partial(each_further_run, run, concurrency) for run in (experiment, executor))
            )
            what = f"One more run in an experiment, {concurrency} at a time"
            yield Row(what, ours, theirs, "ms", "`AgentExecutor`", at_most=0.5)


def many_at_once() -> Iterator[Row]:
    with empty_home(), serving("slow"):
        experiment(4, 4)
        rate = 2000 / experiment(2000, 64)
    what = "2,000 runs, 64 at once, 200 ms a request"
    yield Row(what, rate, 64 / 0.4, "runs/s", "the ideal", at_least=0.85)


def refused_stop() -> Iterator[Row]:
    question = "What is 41872 * 593?"
    with empty_home(), serving("refusing"):
        model, prompt = ChatOpenAI(model="stand-in"), agentkit.prompt("react", question)
        ours, theirs = in_turns(
            3,
            lambda: timed(lambda: agentkit.run("react", question, model=MODEL, max_steps=1)),
            lambda: timed(lambda: model.invoke(prompt)),
        )
    what = "A step on a model that refuses `stop`"
    yield Row(what, ours, theirs, "s", "`ChatOpenAI`", at_most=0.33)


def commands() -> Iterator[Row]:
    def seconds(*command: str) -> float:
        return timed(lambda: subprocess.run(command, check=True, capture_output=True))

    names = ["--help", "presets list", "runs list"]
    with empty_home(), serving("instant"):
        for row in sums(60):
            agentkit.run("calculator", row["question"], model=MODEL)
        baseline, *ours = in_turns(
            5,
            partial(seconds, sys.executable, "-c", "import langchain_openai"),
            *(partial(seconds, *AGENTKIT, *name.split()) for name in names),
        )
    for name, taken in zip(names, ours, strict=True):
        yield Row(
            f"`agentkit {name}`", taken, baseline, "s", "`import langchain_openai`", at_most=0.5
        )


def memory() -> Iterator[Row]:
    def peak(folder: Path, count: int) -> float:
        dataset = folder / f"{count}.csv"
        lines = (f"{row['question']},{row['answer']}\n" for row in sums(count))
        dataset.write_text("question,answer\n" + "".join(lines))
        options = ["--preset", "react", "--model", MODEL, "--concurrency", "4", "--json"]
        # Through a small parent, as a child's peak starts at its parent's size.
        wrapper = (
            "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3);"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        command = [sys.executable, "-c", wrapper, *AGENTKIT, "eval", os.fspath(dataset), *options]
        return int(subprocess.run(command, check=True, capture_output=True).stdout) / 1024

    with empty_home() as folder, serving("instant"):
        small, large = peak(folder, 1000), peak(folder, 100_000)
    yield Row(
        "Peak memory, experiment of 100,000 runs", large, small, "MB", "one of 1,000", at_most=1.5
    )
