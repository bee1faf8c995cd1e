"""Presets × stop modes × models."""

import streamlit as st

from agentkit.api import experiments
from agentkit.errors import InputError
from agentkit.presets.schema import Preset
from agentkit.store import catalogue, library
from agentkit.ui import draft, model_menu, panel, stop_menu
from agentkit.ui.experiments.fields import kept

_UNSAVED = " (unsaved)"
_PRESETS_LISTED = 200
_PRESET_HELP = "Unsaved edits from the Playground are listed too. Type `NAME@3` for a version."


def draw() -> tuple[experiments.Variant, ...]:
    names = [entry.name for entry in catalogue.search(size=_PRESETS_LISTED).items]
    # What was opened from a link or a run is in no list of presets, edited or not.
    unsaved = {
        source + _UNSAVED: each
        for source, each in draft.all_drafts().items()
        if each.edited or source.rpartition(":")[2] not in names
    }
    chosen = st.multiselect(
        "Presets",
        list(dict.fromkeys([*unsaved, draft.DEFAULT_PRESET, *names])),
        [draft.DEFAULT_PRESET],
        help=_PRESET_HELP,
        accept_new_options=True,
        select_all=False,
        **kept("presets"),
    )
    stops = st.segmented_control(
        "Stop modes",
        list(stop_menu.STOP_MODES),
        selection_mode="multi",
        default=["server", "off"],
        format_func=stop_menu.STOP_MODES.__getitem__,
        help=f"{stop_menu.HELP} With none chosen, each preset keeps its own.",
        **kept("stops"),
    )
    in_use = draft.current().fields["model"]
    models = st.multiselect(
        "Models",
        model_menu.model_choices(in_use),
        [in_use],
        help=model_menu.HELP,
        placeholder="Each preset's own",
        accept_new_options=True,
        select_all=False,
        **kept(f"models_{in_use}"),
    )
    if not chosen:
        raise InputError("Choose at least one preset.")
    presets = [_preset(name, unsaved.get(name)) for name in chosen]
    ordered = [mode for mode in stop_menu.STOP_MODES if mode in stops]
    variants = experiments.cross(presets, ordered, [model.strip() for model in models])
    if len(variants) > 1:
        panel.caption(f"{len(variants)} variants, with “{variants[0].name}” as the baseline.")
    return variants


def _preset(name: str, unsaved: draft.Draft | None) -> Preset:
    """Named as in the menu, so that two versions of one preset can be told apart."""
    if unsaved:
        return unsaved.preset().changed({"name": f"{unsaved.fields['name'][:40]} draft".strip()})
    if name.endswith(_UNSAVED):
        raise InputError(f"{name} has been saved or reverted since. Take it out of the presets.")
    return library.resolve_name(name)
