"""Short ways to run an agent against the scripted server."""

import time

import agentkit

QUESTION = "What is 37593 * 67?"
PRODUCT = "2518731"
MODEL = "openai:stand-in"
ASKS = " I need the calculator.\nAction: Calculator\nAction Input: 37593 * 67"


def preset(**changes):
    return agentkit.load_preset("calculator", **{"model": MODEL, **changes})


def run(question=QUESTION, **changes):
    return agentkit.run(preset(**changes), question)


def kinds(record):
    return [finding.kind for finding in record.findings]


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)
