"""Where two runs part: in their presets, and then in what was sent and received."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from agentkit.agent.records import Run, Step
from agentkit.agent.verdict import run_names
from agentkit.markup import words
from agentkit.markup.text import Mark, aside, escape, marked, notice, pane
from agentkit.presets import diff

_BEFORE_CHARS, _AFTER_CHARS = 160, 240
_MOST_CHANGES = 30
_STYLES = ("removed", "added")


@dataclass(frozen=True)
class Difference:
    part: str
    """`prompt`, `reasoning`, `completion`, `tool calls`, `observation` or `ending`; or `step`
    where only one run has the step."""
    step: int | None
    """Its index, from 0."""
    offset: int
    """Of the first character that differs."""
    texts: tuple[str | None, str | None]
    """None where a run does not have this part."""

    @property
    def place(self) -> str:
        if self.step is None:
            return "the ending"
        if self.part == "step":
            return f"step {self.step + 1}, which only one of them has"
        return f"the {self.part} of step {self.step + 1}"

    def excerpt(self, side: int) -> tuple[str, str]:
        """Some text before the difference, and some from there on."""
        text, start = self.texts[side] or "", max(0, self.offset - _BEFORE_CHARS)
        end = self.offset + _AFTER_CHARS
        return (
            "…" * (start > 0) + text[start : self.offset],
            text[self.offset : end] + "…" * (end < len(text)),
        )


@dataclass(frozen=True)
class Parting:
    preset: list[diff.Change]
    first: Difference | None

    @property
    def sentence(self) -> str:
        if not self.preset:
            if self.first:
                return f"The presets are the same. The first difference is in {self.first.place}."
            return "No difference in the preset, prompts, completions, observations or ending."
        fields = [change.field[:60] for change in self.preset]
        named = ", ".join(fields[:4]) + (f" and {len(fields) - 4} more" if fields[4:] else "")
        effect = f"The runs part in {self.first.place}" if self.first else "The steps are the same"
        return f"The first difference is in the preset: {named}. {effect}."


def parting(one: Run, other: Run) -> Parting:
    first = next(
        (
            Difference(part, step, _shared_length(a or "", b or ""), (a, b))
            for part, step, a, b in _pairs(one, other)
            if a != b
        ),
        None,
    )
    return Parting(diff.compare(one.preset, other.preset), first)


def _shared_length(a: str, b: str) -> int:
    return sum(1 for _ in takewhile(bool, map(str.__eq__, a, b)))


def _pairs(one: Run, other: Run) -> Iterator[tuple[str, int | None, str | None, str | None]]:
    for a, b in zip(one.steps, other.steps, strict=False):
        for (part, text), against in zip(_parts(a).items(), _parts(b).values(), strict=True):
            yield part, a.index, text, against
    shared = min(len(one.steps), len(other.steps))
    left, right = (r.steps[shared].completion if r.steps[shared:] else None for r in (one, other))
    yield "step", shared, left, right
    yield "ending", None, ending(one), ending(other)


def _parts(step: Step) -> dict[str, str | None]:
    return {
        "prompt": step.prompt,
        "reasoning": step.reasoning,
        "completion": step.completion,
        "tool calls": "\n".join(f"{call.name}({call.arguments})" for call in step.tool_calls),
        "observation": step.observation,
    }


def ending(run: Run) -> str:
    detail = run.failure.message if run.failure else run.answer
    return words.OUTCOMES[run.outcome] + (f": {detail}" if detail else "")


def difference_html(one: Run, other: Run) -> str:
    found, names = parting(one, other), run_names([one, other])
    rows = [_change_row(change) for change in found.preset[:_MOST_CHANGES]]
    if hidden := len(found.preset[_MOST_CHANGES:]):
        rows.append(f'<span></span><span class="ak-dim">and {hidden:,} more</span><span></span>')
    if first := found.first:
        label = first.part if first.step is None else f"step {first.step + 1} {first.part}"
        label = label.removesuffix(" step").capitalize()
        rows.append(f"<b>{label}</b>{_excerpt(first, 0)}{_excerpt(first, 1)}")
    heads = "".join(f'<div class="ak-heading">{escape(name)}</div>' for name in names)
    table = f'<div class="ak-difference"><span></span>{heads}{"".join(rows)}</div>' if rows else ""
    return f'<div class="ak-parting">{notice(found.sentence)}{table}</div>'


def _change_row(change: diff.Change) -> str:
    sides = [
        "".join(_piece(piece) for piece in change.pieces if piece.kind in ("same", style))
        for style in _STYLES
    ]
    panes = "".join(pane("", side or aside("none")) for side in sides)
    return f"<b>{escape(change.field[:200])}</b>{panes}"


def _piece(piece: diff.Piece) -> str:
    text = piece.text
    if piece.kind != "same":
        return marked(text, [Mark(0, len(text), f"only-{piece.kind}")], whitespace=text.isspace())
    if len(text) > _BEFORE_CHARS:
        return escape(text[:60]) + aside("…") + escape(text[-60:])
    return escape(text)


def _excerpt(difference: Difference, side: int) -> str:
    if difference.texts[side] is None:
        return pane("", aside("none"))
    same, rest = difference.excerpt(side)
    mark = Mark(0, len(rest), f"only-{_STYLES[side]}", "differs")
    content = f'<span class="ak-dim">{escape(same, whitespace=True)}</span>'
    return pane("", content + (marked(rest, [mark], whitespace=True) or aside("ends here")))
