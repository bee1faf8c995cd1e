"""What a completion asks for, by the preset's parser."""

from collections.abc import Sequence

from agentkit.agent.parsing import langchain, tolerant
from agentkit.agent.parsing.reading import Reading
from agentkit.agent.records import Action, Failure, Step
from agentkit.agent.setup import Agent
from agentkit.agent.transcript import waiting_call

MOST_UNUSABLE_IN_A_ROW = 3


def decide(agent: Agent, steps: Sequence[Step]) -> tuple[Reading, Failure | None]:
    """Gives the last step its action, its answer or a retry message, or says why it cannot."""
    preset, step = agent.preset, steps[-1]
    text = step.completion[: step.cut_at]
    if step.finish_reason == "content_filter" and preset.parser == "tolerant":
        message = "The provider's content filter cut the reply off. Reword the prompt or question."
        return Reading(), Failure(kind="request", message=message)
    if preset.dialect == "native":
        return _decide_natively(agent, steps, text)
    truncated = step.finish_reason == "length" and step.cut_at is None
    reading = tolerant.read(text, preset.tool_names, preset.labels, truncated=truncated)
    step.inventions = list(reading.inventions)
    if step.cut_at is not None:
        _add_inventions_past_the_cut(agent, step)
    if preset.parser == "langchain":
        return reading, _decide_as_langchain(agent, step, text)
    step.action, step.answer, step.kept = reading.action, reading.answer, reading.kept
    if step.action or step.answer is not None or is_fabricated(agent, step):
        return reading, None
    recent = steps[-MOST_UNUSABLE_IN_A_ROW:]
    if len(recent) == MOST_UNUSABLE_IN_A_ROW and not any(s.action for s in recent):
        return reading, Failure(
            kind="parse",
            message=f"The model gave neither an action nor an answer {len(recent)} times in a "
            "row. Read its completions, and show it the format with a worked example.",
        )
    step.observation = agent.retry_message
    return reading, None


def is_fabricated(agent: Agent, step: Step) -> bool:
    """With the stop off the model is taken at its word, so a result of its own ends the run."""
    taken_at_its_word = step.stop_mode == "off" and agent.preset.parser == "tolerant"
    return taken_at_its_word and step.answer is None and bool(step.inventions)


def _add_inventions_past_the_cut(agent: Agent, step: Step) -> None:
    """A scrap that arrived with the closing chunk is no invention; a whole line is."""
    whole = tolerant.read(
        step.completion,
        agent.preset.tool_names,
        agent.preset.labels,
        truncated=step.finish_reason in (None, "length"),
    )
    step.inventions += [
        invention for invention in whole.inventions[len(step.inventions) :] if not invention.cut_off
    ]


def _decide_as_langchain(agent: Agent, step: Step, text: str) -> Failure | None:
    result = langchain.parse(text, agent.preset.dialect)
    step.action, step.answer, step.kept = result.action, result.answer, result.log
    if result.error is None:
        return None
    if agent.preset.handle_parsing_errors and result.retry_observation is not None:
        step.observation = result.retry_observation
        return None
    return Failure(
        kind="parse",
        message=f"LangChain's parser raised: {result.error.splitlines()[0][:300]} "
        "Use the tolerant parser, or set handle_parsing_errors.",
    )


def _decide_natively(
    agent: Agent, steps: Sequence[Step], text: str
) -> tuple[Reading, Failure | None]:
    step, failure = steps[-1], None
    step.kept = text
    if step.tool_calls and step.finish_reason == "length":
        message = "The token limit cut the model's tool call off. Raise its token limit."
        failure = Failure(kind="parse", message=message)
    elif call := waiting_call(steps):
        tool, tool_input = agent.toolbox.read_call(call.name, call.arguments)
        step.action = Action(tool=tool, input=tool_input)
    elif text.strip():
        step.answer = text.strip()
    else:
        message = "The model gave neither a tool call nor any text. Raise its token limit."
        failure = Failure(kind="parse", message=message)
    return Reading(action=step.action, answer=step.answer, kept=text), failure
