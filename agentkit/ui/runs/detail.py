"""One stored run, or two side by side."""

from collections.abc import Sequence
from contextlib import suppress

import streamlit as st

from agentkit.agent.records import Run
from agentkit.agent.verdict import run_names
from agentkit.api.runs import facts
from agentkit.errors import InputError
from agentkit.markup import words
from agentkit.markup.run_difference import difference_html
from agentkit.markup.run_document import facts_html, inputs_html
from agentkit.markup.steps import button
from agentkit.markup.text import escape, marked
from agentkit.markup.timeline import timeline
from agentkit.presets import files
from agentkit.store import runs
from agentkit.store.runs import RunSummary
from agentkit.ui import access, clock, panel
from agentkit.ui.navigation import go_to
from agentkit.ui.runs import dialogs, place
from agentkit.ui.trace import live
from agentkit.ui.trace.view import show_runs, whitespace_switch

_MOST_RERUNS = 20
_SHOWN_ELSEWHERE = ("Run", "Model", "Usage", "Time", "Parent", "Rating", "Note")


def draw(ids: Sequence[str]) -> None:
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    toolbar.button("All runs", icon=":material/arrow_back:", type="tertiary", on_click=place.show)
    summaries = [runs.summary(run_id) for run_id in ids]
    if len(summaries) == 2 and (parent := summaries[0].parent) and parent.run_id == summaries[1].id:
        summaries.reverse()
    shown = [runs.get(summary.id) for summary in summaries]
    with toolbar:
        _actions(shown, summaries)
    for question in dict.fromkeys(run.question for run in shown):
        panel.html(f'<h2 class="ak-question">{marked(question)}</h2>')
    if len(shown) == 1:
        _about(summaries[0])
    else:
        _pair(shown, summaries)
    _tabs(shown)
    for summary in summaries:
        if summary.outcome == "running":
            _follow(summary)


def _actions(shown: Sequence[Run], summaries: Sequence[RunSummary]) -> None:
    st.space("stretch")
    whitespace_switch("runs")
    dialogs.export_button([run.id for run in shown])
    if len(shown) > 1:
        return
    run, own = shown[0], dialogs.is_own(summaries[0])
    st.button("Compare", icon=":material/compare_arrows:", on_click=_choose_other, args=(run.id,))
    why_not = None if own else "Only its author can delete a run."
    if st.button("Delete", icon=":material/delete:", disabled=not own, help=why_not):
        dialogs.ask_delete([run.id])
    going = run.outcome == "running"
    if st.button("Open in Playground", type="primary", icon=":material/science:", disabled=going):
        live.reopen(run)
        go_to("playground")


def _choose_other(run_id: str) -> None:
    place.selected()[:] = [run_id]
    place.show()


def _facts(summary: RunSummary) -> str:
    known = {k: v for k, v in facts(summary, clock.zone()).items() if k not in _SHOWN_ELSEWHERE}
    more = {"By": summary.author, "Experiment": summary.experiment_id, "Run": summary.id[:12]}
    return facts_html(known | {label: text for label, text in more.items() if text})


def _about(summary: RunSummary) -> None:
    left, right = st.columns([3, 2])
    with left:
        _links([_facts(summary), *_family(summary)], "runs_family")
    with right.container(horizontal=True, vertical_alignment="center"):
        _remarks(summary)


def _pair(shown: Sequence[Run], summaries: Sequence[RunSummary]) -> None:
    cards = "".join(
        f'<div class="ak-card"><div class="ak-head"><b>{escape(name)}</b>'
        f"{button('Open this run', ids=[summary.id])}</div>{_facts(summary)}</div>"
        for name, summary in zip(run_names(shown), summaries, strict=True)
    )
    _links([difference_html(*shown), f'<div class="ak-outcomes">{cards}</div>'], "runs_pair")


def _links(blocks: Sequence[str], key: str) -> None:
    match panel.panel(blocks, key):
        case {"ids": list(ids)}:
            place.show(*map(str, ids))
            st.rerun()


def _family(summary: RunSummary) -> list[str]:
    lines = []
    if parent := summary.parent:
        links = f"{parent.run_id[:12]}, which is not stored here"
        with suppress(InputError):
            found = runs.summary(parent.run_id).id
            links = button("its parent", ids=[found]) + button("Compare", ids=[found, summary.id])
        lines.append(f"A rerun from step {parent.step + 1} of {links}")
    children = runs.children(summary.id)
    for child in children[-_MOST_RERUNS:]:
        label = f"Rerun from step {child.parent.step + 1}" if child.parent else "Rerun"
        result = f"{words.OUTCOMES[child.outcome]} {(child.answer or '')[:60]}"
        compare = button("Compare", ids=[summary.id, child.id])
        lines.append(f"{button(label, ids=[child.id])} {escape(result)} {compare}")
    if earlier := len(children[:-_MOST_RERUNS]):
        lines.append(f"and {earlier:,} earlier reruns")
    return [f'<div class="ak-relative">{line}</div>' for line in lines]


def _remarks(summary: RunSummary) -> None:
    stars, note = f"runs_stars_{summary.id}", f"runs_note_{summary.id}"
    # Someone else may have changed them. Setting an unchanged one would wipe what is being typed.
    for key, stored in ((stars, summary.rating and summary.rating - 1), (note, summary.note)):
        if st.session_state.get(key) != stored:
            st.session_state[key] = stored
    locked = not dialogs.is_own(summary)
    st.text_area(
        "Note",
        placeholder="Only its author can add a note" if locked else "Add a note",
        disabled=locked,
        height="content",
        key=note,
        label_visibility="collapsed",
        max_chars=runs.MAX_NOTE_CHARS,
        on_change=_save_note,
        args=(summary.id, note),
    )
    st.feedback(
        "stars", key=stars, disabled=locked, on_change=_save_rating, args=(summary.id, stars)
    )


def _save_note(run_id: str, key: str) -> None:
    with panel.reported():
        runs.note(run_id, st.session_state[key], access.author())
        st.toast("Note saved.")


def _save_rating(run_id: str, key: str) -> None:
    stars = st.session_state[key]
    with panel.reported():
        runs.rate(run_id, None if stars is None else stars + 1, access.author())


def _tabs(shown: Sequence[Run]) -> None:
    steps, timelines, presets = st.tabs(["Steps", "Timeline", "Preset"])
    longest = max(run.seconds for run in shown)
    columns = presets.columns(len(shown))
    for side, (name, run) in enumerate(zip(run_names(shown), shown, strict=True)):
        with timelines:
            heading = f"<b>{escape(name)}</b>" if len(shown) > 1 else ""
            panel.html(heading + timeline(run, longest))
        with columns[side]:
            if inputs := inputs_html(run):
                panel.html(inputs)
            label = name if len(shown) > 1 else "As it was run"
            panel.exact(files.dumps(run.preset), f"runs_preset_{side}", label)
    with steps:
        show_runs(shown, "runs_steps")


@st.fragment(run_every=2)
def _follow(seen: RunSummary) -> None:
    """Redraws the page when a run that is still going has moved on."""
    with panel.reported():
        now = runs.summary(seen.id)
        if (now.steps, now.outcome) != (seen.steps, seen.outcome):
            st.rerun()
