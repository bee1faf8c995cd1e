"""The tests' scripted model in one of the benchmark's habits, until standard input closes."""

import sys
import time
from collections import deque

from tests.support.model_server import ModelServer, calculator_agent


def slow(prompt: str) -> str:
    time.sleep(0.2)
    return calculator_agent(prompt)


def talkative(prompt: str) -> str:
    """An action, and then 150 tokens that a stop would have cut."""
    action = calculator_agent(prompt).partition("\nObservation")[0]
    return action + "\nObservation:".ljust(150 * 4, ".")


def endless(prompt: str) -> str:
    step = prompt.count("\nObservation:")
    return f" Step {step} of a long sum.\nAction: Calculator\nAction Input: {step} * 7919"


HABITS = {
    "instant": {},
    "slow": {"script": slow},
    "refusing": {"script": talkative, "stop": "refuse", "delay": 0.01},
    "endless": {"script": endless},
}

if __name__ == "__main__":
    with ModelServer(**HABITS[sys.argv[1]]) as server:
        server.bodies, server.headers = deque(maxlen=1), deque(maxlen=1)
        print(server.base_url, flush=True)
        sys.stdin.read()
