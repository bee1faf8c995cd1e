import pytest

from agentkit.api import experiments
from tests.support.agents import ASKS, QUESTION, preset
from tests.support.model_server import in_turn


@pytest.mark.parametrize(("between", "rate"), [("\nObservation: 7", 0), ("", 1)])
def test_an_answer_after_an_invented_result_is_no_format_failure(server, between, rate):
    server.script = in_turn(f"{ASKS}{between}\nFinal Answer: 7")
    plan = experiments.Plan.of(variants=experiments.cross([preset(max_steps=1)], ["off"]))
    (variant,) = experiments.run(plan, experiments.dataset_from_rows([QUESTION])).variants
    assert variant.value("format_failure_rate") == rate
