"""The presets that a user is editing. They outlast a change of page, a refresh and a restart."""

import copy
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

import streamlit as st

from agentkit.agent.records import Run
from agentkit.errors import AgentkitError
from agentkit.models.resolve import EMBEDDED
from agentkit.presets.prompt import BUILT_IN, PARTS
from agentkit.presets.schema import Preset
from agentkit.presets.template import TemplateError, placeholders
from agentkit.store import drafts, library
from agentkit.ui import session

DEFAULT_PRESET = "calculator"
_KEY = "playground"
_FORMAT = 1


@dataclass
class Draft:
    source: str
    """What it was opened from, as the preset menu shows it."""
    fields: dict[str, Any]
    """The preset as plain data, so that an edit is kept even while it is not valid."""
    opened: dict[str, Any]
    """The same, as it was opened or last saved."""
    base: int | None = None
    """The saved version that it began from, if any."""
    question: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    compare: str = "stop"
    variants: list[dict[str, Any]] = field(default_factory=list)
    """Each has `changes` to the preset, and may name another `preset` in place of this one."""
    widgets: str = field(default_factory=lambda: uuid.uuid4().hex[:8])
    """Part of each widget's key. A new one makes them all show `fields` afresh."""

    @property
    def edited(self) -> bool:
        """Choosing a model is no edit: it follows the user from preset to preset."""
        return self.fields | {"model": ""} != self.opened | {"model": ""}

    def preset(self) -> Preset:
        return Preset.from_data(self.fields)

    def input_names(self) -> list[str]:
        """The template's own inputs, in those of its parts that have no mistake."""
        names: list[str] = []
        for part in PARTS:
            with suppress(TemplateError):
                names += placeholders(self.fields[part], part)
        return [name for name in dict.fromkeys(names) if name not in BUILT_IN]

    def refresh_widgets(self) -> None:
        self.widgets = uuid.uuid4().hex[:8]

    def replace(self, preset: Preset) -> None:
        self.fields = preset.model_dump(mode="json")
        self.refresh_widgets()


def all_drafts() -> dict[str, Draft]:
    """By source. The last is the one being edited; the others all hold unsaved edits."""
    if "drafts" not in st.session_state:
        st.session_state.drafts = stored = _stored()
        st.session_state.stored_fields = [copy.deepcopy(d.fields) for d in stored.values()]
        if not st.session_state.drafts:
            open_named(DEFAULT_PRESET)
        else:
            _catch_up(current())
    held: dict[str, Draft] = st.session_state.drafts
    return held


def current() -> Draft:
    return next(reversed(all_drafts().values()))


def open_named(reference: str) -> Draft:
    """Opens a preset of the library or its folders, or goes back to the edits made to it."""
    if (kept := all_drafts().get(reference)) and kept.edited:
        return _make_current(kept)
    preset, base = _resolved(reference, current() if all_drafts() else None)
    return open_preset(preset, reference, base)


def _resolved(reference: str, before: Draft | None) -> tuple[Preset, int | None]:
    """A preset that names no model but the default takes the one that was in use."""
    version = library.resolve_version(reference)
    preset = version.preset if version else library.resolve_name(reference)
    if before and preset.model == EMBEDDED:
        preset = preset.changed({"model": before.fields["model"]})
    return preset, version.number if version else None


def open_preset(preset: Preset, source: str, base: int | None = None) -> Draft:
    """Opens any preset, such as one from a link or a run. Edits to others are kept."""
    while (kept := all_drafts().get(source)) and kept.edited:
        source += " again"
    fields = preset.model_dump(mode="json")
    question = preset.questions[0] if preset.questions else ""
    return _make_current(Draft(source, fields, copy.deepcopy(fields), base, question))


def adopt_variants(presets: Sequence[Preset], run: Run) -> None:
    """Makes Run repeat this comparison, with each preset as changes to the current draft."""
    draft = current()
    if run.preset.name != draft.fields["name"]:
        draft = open_run(run)
    draft.question, draft.variables, draft.compare = run.question, dict(run.variables), "custom"
    draft.variants = [
        {"changes": {k: v for k, v in p.model_dump(mode="json").items() if v != draft.fields[k]}}
        for p in presets
    ]
    draft.refresh_widgets()
    store()


def open_run(run: Run) -> Draft:
    draft = open_preset(run.preset, f"{run.preset.name} (run {run.id[:6]})".strip())
    draft.question, draft.variables, draft.compare = run.question, dict(run.variables), "one"
    store()
    return draft


def revert() -> None:
    draft = current()
    draft.fields = copy.deepcopy(draft.opened) | {"model": draft.fields["model"]}
    draft.refresh_widgets()
    store()


def mark_saved(preset: Preset, number: int) -> None:
    """The current draft has become this version of `preset.name`."""
    before = all_drafts().pop(current().source)
    saved = open_preset(preset, preset.name, base=number)
    saved.question, saved.variables = before.question, before.variables
    saved.compare, saved.variants = before.compare, before.variants
    store()


def store() -> None:
    """Call after any change. A failure is kept for the page to show, and loses nothing in view."""
    try:
        _take_in_other_tabs()
        held = [asdict(draft) for draft in all_drafts().values()]
        drafts.save(session.draft_owner(), _KEY, {"format": _FORMAT, "drafts": held})
        st.session_state.stored_fields = [draft["fields"] for draft in held]
        st.session_state.draft_trouble = None
    except AgentkitError as error:
        st.session_state.draft_trouble = f"Your edits are kept only in this tab for now. {error}"


def _take_in_other_tabs() -> None:
    """A user's tabs share one record, so what another has edited since must not be written over."""
    mine = current()
    known = [*st.session_state.get("stored_fields", ()), *(d.fields for d in all_drafts().values())]
    others = {name: draft for name, draft in all_drafts().items() if draft is not mine}
    taken = {mine.source}
    for draft in _stored().values():
        if draft.edited and draft.fields not in known:
            while draft.source in taken:
                draft.source += " (other tab)"
            taken.add(draft.source)
            others[draft.source] = draft
    st.session_state.drafts = {**others, mine.source: mine}


def _make_current(draft: Draft) -> Draft:
    others = {name: d for name, d in all_drafts().items() if d.edited and name != draft.source}
    first_visit = not all_drafts()
    st.session_state.drafts = {**others, draft.source: draft}
    draft.refresh_widgets()
    if not first_visit:
        store()
    return draft


def _stored() -> dict[str, Draft]:
    content = drafts.load(session.draft_owner(), _KEY) or {}
    return {fields["source"]: Draft(**fields) for fields in content.get("drafts", ())}


def _catch_up(draft: Draft) -> None:
    """A draft with no edits follows its preset, which a teammate may have changed since."""
    if not draft.edited:
        with suppress(AgentkitError):
            preset, draft.base = _resolved(draft.source, draft)
            draft.replace(preset.changed({"model": draft.fields["model"]}))
            draft.opened = copy.deepcopy(draft.fields)
