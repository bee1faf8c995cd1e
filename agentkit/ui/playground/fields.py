"""Widgets that write straight into the draft, so that no edit lives in a widget alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from agentkit.agent.lint import Advice
from agentkit.ui import draft as drafts
from agentkit.ui import panel
from agentkit.ui.draft import Draft


@dataclass(frozen=True)
class Fields:
    """One mapping inside a draft, such as its sampling settings or one of its tools."""

    draft: Draft
    values: dict[str, Any]
    place: str = ""

    def within(self, name: str) -> "Fields":
        return Fields(self.draft, self.values[name], f"{self.place}{name}.")

    def key(self, name: str) -> str:
        return f"{self.draft.widgets}.{self.place}{name}"

    def bound(self, name: str, read: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
        """The arguments that make a widget write to `name`, through `read`."""
        key = self.key(name)

        def write() -> None:
            self.values[name] = read(st.session_state[key])
            drafts.store()

        return {"key": key, "on_change": write}

    def area(self, name: str, label: str, **options: Any) -> None:
        st.text_area(label, self.values[name], "content", **self.bound(name), **options)

    def line(self, name: str, label: str, **options: Any) -> None:
        st.text_input(label, self.values[name], live=True, **self.bound(name), **options)

    def number(self, name: str, label: str, low: float, high: float, **options: Any) -> None:
        """Whole numbers if `low` is one. With a placeholder it can be cleared."""
        value = self.values[name]
        if value is not None:
            st.session_state.setdefault(self.key(name), type(low)(min(max(value, low), high)))
        default: Any = None if "placeholder" in options else "min"
        st.number_input(label, low, high, default, **self.bound(name), **options)

    def choice(self, name: str, label: str, choices: Sequence[Any], **options: Any) -> None:
        choices = list(dict.fromkeys([*choices, self.values[name]]))
        st.selectbox(
            label, choices, choices.index(self.values[name]), **self.bound(name), **options
        )


def change(draft: Draft, changes: dict[str, Any]) -> None:
    draft.replace(draft.preset().changed(changes))
    drafts.store()


def advise(draft: Draft, advice: Sequence[Advice]) -> None:
    for position, item in enumerate(advice):
        panel.say(item.message, "caught")
        if item.change:
            key = f"fix_{item.part}_{item.kind}_{position}"
            st.button("Fix it", key, on_click=change, args=(draft, item.change), size="small")
