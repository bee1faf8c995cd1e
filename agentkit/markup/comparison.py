"""One to four runs as HTML, with their iterations lined up."""

from collections.abc import Mapping, Sequence

from agentkit.agent import provenance
from agentkit.agent.records import Run
from agentkit.agent.verdict import run_names, verdict
from agentkit.markup import words
from agentkit.markup.steps import Look, step_card
from agentkit.markup.text import Mark, escape, marked, notice
from agentkit.models.calls import Token

_SOURCES: dict[provenance.Source, str] = {
    "observation": "from a tool",
    "edited": "from an edit",
    "question": "from the question",
    "invented": "invented",
    "nowhere": "from nowhere",
}
_MOST_CLAIMS = 100


def blocks(
    runs: Sequence[Run], look: Look, streamed: Mapping[str, list[Token] | None] | None = None
) -> list[str]:
    """The verdict, the outcomes, then a block for each step, so that a page can swap just one.

    `streamed` holds, by run id, the reply that is arriving.
    """
    named = list(zip(run_names(runs), runs, strict=True))
    ended = all(run.outcome != "running" for run in runs)
    summary = verdict(runs) if ended else None
    result = [
        f'<div class="ak-verdict">{notice(summary.text, summary.tone)}</div>' if summary else "",
        _grid("ak-outcomes", [_outcome(name, run, look) for name, run in named]),
    ]
    for index in range(max(len(run.steps) for run in runs)):
        cards = [_card(name, run, index, look, (streamed or {}).get(run.id)) for name, run in named]
        result.append(f'<h3 class="ak-step">Step {index + 1}</h3>{_grid("ak-variants", cards)}')
    return result


def _grid(style: str, cards: Sequence[str]) -> str:
    return f'<div class="{style}">{"".join(cards)}</div>'


def _card(name: str, run: Run, index: int, look: Look, streamed: list[Token] | None) -> str:
    if index >= len(run.steps):
        state = "not here yet" if run.outcome == "running" else f"ended at step {len(run.steps)}"
        return f'<div class="ak-absent">{escape(name)}: {state}</div>'
    last = index == len(run.steps) - 1
    return step_card(name, run, run.steps[index], look, streamed if last else None)


def _outcome(name: str, run: Run, look: Look) -> str:
    state = "Paused" if look.paused and run.outcome == "running" else words.OUTCOMES[run.outcome]
    badge = f'<span class="ak-badge ak-{run.outcome}">{state}</span>'
    if run.failure:
        body = f'<div class="ak-failure" role="alert">{escape(run.failure.message)}</div>'
    elif run.answer is not None:
        body = f'<div class="ak-answer">{_traced_answer(run, run.answer)}</div>'
    else:
        body = "" if run.outcome == "running" else '<div class="ak-dim">No answer</div>'
    steps = f"{len(run.steps)} step{'' if len(run.steps) == 1 else 's'}"
    facts = [run.preset.model, steps]
    if run.usage.input_tokens or run.usage.output_tokens:
        facts.append(words.tokens(run.usage))
    if run.outcome != "running":
        facts.append(words.seconds(run.seconds))
    totals = " · ".join(f"<span>{escape(fact)}</span>" for fact in facts)
    return (
        f'<article class="ak-card ak-outcome"><div class="ak-head"><b>{escape(name)}</b>{badge}'
        f'</div>{body}<div class="ak-totals">{totals}</div></article>'
    )


def _traced_answer(run: Run, answer: str) -> str:
    marks = [
        Mark(*claim.span, f"claim ak-from-{claim.source}", _SOURCES[claim.source])
        for claim in provenance.trace(run)[:_MOST_CLAIMS]
    ]
    return marked(answer, marks)
