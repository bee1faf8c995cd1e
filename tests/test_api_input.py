"""Slips that are easy to make in a script."""

import pytest

import agentkit
from tests.support.agents import QUESTION, preset, run


@pytest.mark.parametrize(("question", "variables"), [(float("nan"), {}), (QUESTION, {"n": 3})])
def test_a_value_that_is_no_text_is_refused(question, variables):
    with pytest.raises(agentkit.InputError, match="must be text"):
        agentkit.prompt("calculator", question, variables)


def test_compare_refuses_a_single_stop_mode():
    with pytest.raises(agentkit.InputError, match="stop_modes"):
        agentkit.compare(preset(), QUESTION, stop_mode="off")


def test_an_address_with_a_control_character_is_refused(server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.base_url}\x16")
    with pytest.raises(agentkit.InputError, match="must look like"):
        run()
