"""Which variants Run will compare."""

from typing import Any, get_args

import streamlit as st

from agentkit.api.comparison import MAX_VARIANTS
from agentkit.presets.schema import Dialect, ParserName, Preset
from agentkit.store import catalogue, library
from agentkit.ui import draft as drafts
from agentkit.ui import panel
from agentkit.ui.draft import Draft
from agentkit.ui.model_menu import model_menu
from agentkit.ui.playground.fields import Fields, change
from agentkit.ui.playground.options_tab import DIALECT_HELP, PARSER_HELP
from agentkit.ui.stop_menu import stop_menu

COMPARISONS = {"stop": "Stop vs no stop", "one": "One run", "custom": "Custom"}
_IN_MENUS = ("model", "stop_mode", "dialect", "parser")


def chosen(draft: Draft) -> list[dict[str, Any]]:
    if draft.compare == "custom" and draft.variants:
        return draft.variants
    # Tool calling has no Observation stop, so with and without would be the same run twice.
    if draft.compare == "one" or draft.fields["dialect"] == "native":
        return [{"changes": {}}]
    with_stop = {"stop_mode": "server"} if draft.fields["stop_mode"] == "off" else {}
    return [{"changes": with_stop}, {"changes": {"stop_mode": "off"}}]


def presets(draft: Draft) -> list[Preset]:
    return [_base(draft, variant).changed(variant["changes"]) for variant in chosen(draft)]


def _base(draft: Draft, variant: dict[str, Any]) -> Preset:
    if not variant.get("preset"):
        return draft.preset()
    return library.resolve_name(variant["preset"]).changed({"model": draft.fields["model"]})


def draw_custom(draft: Draft) -> None:
    draft.variants = chosen(draft)
    names = [entry.name for entry in catalogue.search().items]
    with st.container(border=True, gap="xsmall", key="variants"):
        for position, variant in enumerate(draft.variants):
            with panel.reported():
                _row(draft, position, variant, names)
        if len(draft.variants) < MAX_VARIANTS:
            added = [*draft.variants, {"changes": {}}]
            st.button("Add a variant", on_click=_set, args=(draft, added), size="small")


def _set(draft: Draft, variants: list[dict[str, Any]]) -> None:
    draft.variants = variants
    draft.refresh_widgets()
    drafts.store()


def _keep(draft: Draft, changes: dict[str, Any]) -> None:
    draft.compare = "one"
    change(draft, changes)


def _row(draft: Draft, position: int, variant: dict[str, Any], names: list[str]) -> None:
    variant["preset"] = variant.get("preset") or ""
    changes = variant["changes"]
    base = dict(_base(draft, variant)) if variant["preset"] else draft.fields
    shown = {name: changes.get(name, base[name]) for name in _IN_MENUS}
    # The inherited values are in the key, so that a menu follows an edit of the preset.
    fields = Fields(draft, changes, f"variant{position}.{[base[name] for name in _IN_MENUS]}.")
    labelled: dict[str, Any] = {"label_visibility": "collapsed" if position else "visible"}
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", wrap=False):
        Fields(draft, variant, f"variant{position}.").choice(
            "preset", "Preset", ["", *names], format_func=lambda n: n or "As edited", **labelled
        )
        model_menu(shown["model"], **fields.bound("model"), **labelled)
        stop_menu(shown["stop_mode"], **fields.bound("stop_mode"), **labelled)
        for name, kind, explanation in (
            ("dialect", Dialect, DIALECT_HELP),
            ("parser", ParserName, PARSER_HELP),
        ):
            choices = get_args(kind)
            index = choices.index(shown[name])
            st.selectbox(
                name.title(), choices, index, help=explanation, **fields.bound(name), **labelled
            )
        rest = [other for other in draft.variants if other is not variant]
        st.button(
            ":material/close:",
            fields.key("remove"),
            "Remove this variant",
            _set,
            (draft, rest),
            type="tertiary",
            disabled=not rest,
        )
    if further := {name: value for name, value in changes.items() if name not in _IN_MENUS}:
        with st.container(horizontal=True, vertical_alignment="center"):
            panel.caption("Also changes " + ", ".join(name.replace("_", " ") for name in further))
            st.button(
                "Keep in the preset",
                fields.key("keep"),
                None,
                _keep,
                (draft, changes),
                size="small",
            )
