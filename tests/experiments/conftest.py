import pytest

from agentkit.api import experiments
from agentkit.presets.schema import Preset


@pytest.fixture
def preset():
    return Preset(name="sums", model="openai:stand-in", tools=[{"use": "calculator"}])


@pytest.fixture
def plan(preset):
    """With the stop the scripted model is right; without, it invents a wrong result."""
    return experiments.Plan(variants=experiments.cross([preset], ["server", "off"]))


@pytest.fixture
def sums():
    def dataset(count):
        rows = ({"question": f"What is {n} * 7?", "answer": n * 7} for n in range(100, 100 + count))
        return experiments.dataset_from_rows(rows)

    return dataset
