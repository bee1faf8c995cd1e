"""The sidebar: the preset's parts, and the prompt that they make."""

import streamlit as st

from agentkit.agent.lint import Advice, lint
from agentkit.api.presets import assembled
from agentkit.errors import AgentkitError
from agentkit.markup.prompt import preview
from agentkit.models import embedded
from agentkit.models.resolve import EMBEDDED, is_completion_model
from agentkit.presets import template
from agentkit.presets.prompt import PARTS, Prompt, input_names
from agentkit.store import catalogue
from agentkit.ui import draft as drafts
from agentkit.ui import panel
from agentkit.ui.draft import Draft
from agentkit.ui.playground import options_tab, stop_tab, tools_tab
from agentkit.ui.playground.fields import Fields, advise
from agentkit.ui.presets import draft_actions
from agentkit.ui.trace.view import shows_whitespace

_MENU_SIZE = 50
_PART_HELP = {
    "prefix": "Comes first. The tool lines follow it, unless a part holds `{tools}`.",
    "format_instructions": "Teaches the format. `{tool_names}` lists the tools.",
    "suffix": "Comes last, with `{input}` and `{agent_scratchpad}`. Any `{name}` gets a field.",
}


def draw() -> None:
    st.session_state.outline = _outline(drafts.current())
    with st.sidebar, st.container(key="editor"):
        _editor()


@st.fragment
def _editor() -> None:
    """A fragment, so that typing costs the same whatever result is on screen."""
    draft = drafts.current()
    if _outline(draft) != st.session_state.outline:
        st.rerun()
    _preset_menu(draft)
    prompt, advice, problem = _examine(draft)
    fields = Fields(draft, draft.fields)
    tabs = st.tabs(["Prompt", "Tools", "Stop", "Options"], key="editor_tab", on_change="rerun")
    for tab, module in zip(tabs[1:], (tools_tab, stop_tab, options_tab), strict=True):
        if tab.open:
            with tab, panel.reported():
                module.draw(fields)
    if tabs[0].open:
        with tabs[0]:
            _parts(fields, advice, problem)
        advice = [item for item in advice if item.part not in PARTS]
    with st.container():
        advise(draft, advice)
        if problem and not (tabs[0].open and getattr(problem, "part", None) in PARTS):
            panel.say(str(problem), "bad")
    if prompt:
        panel.panel([preview(prompt, shows_whitespace())], "preview")


def _outline(draft: Draft) -> tuple[object, ...]:
    """What the rest of the page draws from the preset. When it changes, all is drawn again."""
    fields = draft.fields
    tools = [(tool["use"], tool["collection"]) for tool in fields["tools"]]
    settings = [fields[name] for name in ("dialect", "stop_mode", "parser", "questions")]
    return (draft.widgets, draft.input_names(), tools, settings)


def _preset_menu(draft: Draft) -> None:
    entries = catalogue.search(size=_MENU_SIZE).items
    names = list(dict.fromkeys([*(entry.name for entry in entries), *drafts.all_drafts()]))
    edited = {name for name, kept in drafts.all_drafts().items() if kept.edited} - {draft.source}
    chosen = st.selectbox(
        "Preset",
        names,
        names.index(draft.source),
        lambda name: f"{name} (edited)" if name in edited else name,
        key=f"{draft.widgets}.source",
        accept_new_options=True,
        label_visibility="collapsed",
        icon=":material/bookmark:",
    )
    with st.container(gap="xsmall"):
        if chosen and chosen != draft.source:
            with panel.reported():
                drafts.open_named(chosen)
                st.rerun()
        if about := draft.fields["about"]:
            panel.caption(about)
        if trouble := st.session_state.get("draft_trouble"):
            panel.say(trouble, "bad")
        with st.container(horizontal=True, gap="xsmall"):
            draft_actions.draw(draft)
            if draft.edited:
                with st.popover("Undo edits", size="small", key=f"{draft.widgets}.undo"):
                    st.button("Go back to the preset as it was opened", on_click=drafts.revert)


def _examine(draft: Draft) -> tuple[Prompt | None, list[Advice], AgentkitError | None]:
    try:
        preset = draft.preset()
        unfilled = dict.fromkeys(input_names(preset), "")
        prompt = assembled(preset, draft.question, unfilled | preset.variables | draft.variables)
    except AgentkitError as error:
        return None, [], error
    advice = lint(
        preset,
        completion_model=is_completion_model(preset.model),
        context_tokens=embedded.CONTEXT_TOKENS if preset.model == EMBEDDED else None,
        prompt=prompt.text(),
    )
    return prompt, advice, None


def _parts(fields: Fields, advice: list[Advice], problem: AgentkitError | None) -> None:
    for part in PARTS:
        with st.container(gap="xsmall"):
            fields.area(part, part.replace("_", " ").capitalize(), help=_PART_HELP[part])
            if isinstance(problem, template.TemplateError) and problem.part == part:
                panel.say(str(problem), "bad")
            advise(fields.draft, [item for item in advice if item.part == part])
