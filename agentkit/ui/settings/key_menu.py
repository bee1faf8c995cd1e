"""Taking a key from the user. The page says where a key comes from, and never what it is."""

import os
from dataclasses import dataclass
from typing import Literal, Self

import streamlit as st

from agentkit.errors import InputError
from agentkit.models.connections import Connection
from agentkit.models.keys import Keyring, checked, save_key
from agentkit.ui import access, panel, session

Origin = Literal["typed", "saved", "environment"]


@dataclass(frozen=True)
class KeySlot:
    name: str
    """What the key is kept under."""
    variable: str = ""
    """The environment variable that fills it otherwise."""

    @classmethod
    def of(cls, connection: Connection) -> Self:
        return cls(connection.key_name, "OPENAI_API_KEY" if connection.name == "openai" else "")

    @property
    def origin(self) -> Origin | None:
        if session.typed_keys().get(self.name):
            return "typed"
        try:
            stored = Keyring().get(self.name)
        except InputError:
            stored = None  # Using the key says what is wrong, and a typed one can replace it.
        if stored and stored != os.environ.get(self.name, "").strip():
            return "saved"
        return "environment" if os.environ.get(self.variable) else None

    @property
    def status(self) -> str:
        return {
            "typed": "key typed in this session",
            "saved": "key set by the operator" if access.is_shared() else "key saved",
            "environment": f"key from {self.variable}",
            None: "no key",
        }[self.origin]

    def keep(self, key: str, save: bool) -> None:
        if not (key := checked(key, self.name)):
            raise InputError("The field is empty. Paste the key into it.")
        if save:
            require_own_installation("save keys")
            save_key(self.name, key)
            session.typed_keys().pop(self.name, None)
        else:
            session.typed_keys()[self.name] = key

    def forget(self) -> None:
        if not session.typed_keys().pop(self.name, None):
            require_own_installation("remove saved keys")
            save_key(self.name, "")


def require_own_installation(action: str) -> None:
    if access.is_shared():
        raise InputError(f"On a shared server only the operator can {action}. Ask them to.")


def key_fields(label: str) -> tuple[str, bool]:
    """The key, and whether to save it."""
    key = st.text_input(label, type="password", autocomplete="off")
    save = not access.is_shared() and st.checkbox(
        "Save the key on this computer", help="In a file that only your account can read."
    )
    unless = "" if access.is_shared() else " unless you save it"
    st.caption(f"The key is gone when you reload this tab{unless}.")
    return key, save


def key_menu(slot: KeySlot) -> None:
    origin = slot.origin
    # The origin is in the key, so that the menu closes once it has done its work.
    menu = st.popover("Key", icon=":material/key:", key=f"key_{slot.name}_{origin}")
    with menu, panel.reported():
        with st.form(f"key_form_{slot.name}", clear_on_submit=True, border=False, width=320):
            key, save = key_fields("New key" if origin else "API key")
            submitted = st.form_submit_button("Use this key", type="primary")
        if submitted:
            slot.keep(key, save)
            st.toast("The key is in use.")
            st.rerun()
        removable = origin == "typed" or (origin == "saved" and not access.is_shared())
        if removable and st.button(f"Forget the {origin} key", key=f"forget_{slot.name}"):
            slot.forget()
            st.rerun()
