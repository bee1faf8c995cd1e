"""A step's exact bytes, and editing a step to go on from there."""

import streamlit as st

from agentkit.agent.forks import Fork
from agentkit.agent.records import Editable, Run, Step
from agentkit.markup.steps import Look, exact_bytes
from agentkit.ui import downloads, lasting_dialog, panel
from agentkit.ui.model_menu import model_menu
from agentkit.ui.navigation import go_to
from agentkit.ui.stop_menu import stop_menu
from agentkit.ui.trace import live


def ask_for(which: str, run: Run, index: int) -> None:
    draw, title = (_inspect, "Exact bytes") if which == "inspect" else (_edit, "Rerun")
    lasting_dialog.show(f"{title}, step {index + 1}", lambda: draw(run, run.steps[index]))


def _inspect(run: Run, step: Step) -> None:
    whitespace = st.toggle("Show whitespace", value=bool(st.session_state.get("whitespace")))
    panes = exact_bytes(step, Look(whitespace, interactive=True))
    for tab, (name, content) in zip(st.tabs(list(panes)), panes.items(), strict=True):
        with tab:
            panel.panel([content], f"bytes_{name}")
    panel.caption(f"Stop strings sent: {', '.join(map(repr, step.stop)) or 'none'}. Run {run.id}.")


def _edit(run: Run, step: Step) -> None:
    texts: dict[Editable, str] = {}
    if step.action or step.observation is not None:
        texts["observation"] = step.observation or ""
    if run.preset.dialect != "native":
        texts |= {"completion": step.completion, "prompt": step.prompt}
    place = f"{run.id}_{step.index}"
    part, text = None, ""
    if texts:
        part = st.segmented_control(
            "Edit", list(texts), default=next(iter(texts)), required=True, format_func=str.title
        )
        with st.container(key="exact_edit"):
            text = st.text_area(
                part.title(), texts[part], 220, key=f"{place}_{part}", label_visibility="collapsed"
            )
    with st.container(horizontal=True):
        mode = stop_menu(run.preset.stop_mode, f"{place}_stop")
        model = model_menu(run.preset.model, f"{place}_model")
    st.caption("Earlier steps are reused. With nothing edited, this step is asked again.")
    preset = run.preset.changed({"stop_mode": mode, "model": model})
    downloads.announce([preset])
    if st.button("Rerun from here", type="primary", icon=":material/replay:"):
        edited = part is not None and text != texts[part]
        fork = Fork(run, step.index, part, text) if edited else Fork(run, step.index)
        live.start([preset], run.question, run.variables, beside=[run], fork=fork)
        lasting_dialog.close()
        go_to("playground")
