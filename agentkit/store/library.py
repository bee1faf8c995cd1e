"""Finding a preset by what a user calls it.

| Reference                                        | Meaning                                    |
|--------------------------------------------------|--------------------------------------------|
| `pirate`                                         | the saved or team preset, else the shipped |
| `pirate@3`, `pirate@production`, `pirate@latest` | a saved version, by number or label        |
| `library:pirate`, `team:pirate`, `shipped:pirate`| the one in that place                      |
| `./pirate.yaml`                                  | a file                                     |

The user's own presets come before shipped ones, so that saving an edit of `pirate` makes `pirate`
mean that edit, and no release can take a name away. A name that is both saved and in the team's
folder is ambiguous. An archived preset comes last.

See `catalogue` for the list, `versions` and `labels` for saving, and `drafts`.
"""

import difflib
import os
from typing import TYPE_CHECKING

from agentkit.errors import InputError
from agentkit.presets import files
from agentkit.presets.schema import Preset
from agentkit.store import folders, location, names

if TYPE_CHECKING:
    from agentkit.store.versions import Version

_PLACES = ("library", *folders.FOLDERS)


def resolve(reference: str) -> Preset:
    """For the command line and programs. For what a browser sent, use `resolve_name`."""
    if names.is_path(reference):
        return files.load_file(reference)
    if not os.path.isfile(reference):  # noqa: PTH113 (Path.is_file raises on a long name)
        return resolve_name(reference)
    if places := _places_with(reference):
        raise _ambiguous(reference, [f"./{reference}", *(f"{p}:{reference}" for p in places)])
    return files.load_file(reference)


def resolve_name(reference: str) -> Preset:
    """Like `resolve`, but it reads no file outside the two folders of presets."""
    found = _find(reference)
    return found if isinstance(found, Preset) else found.preset


def resolve_version(reference: str) -> "Version | None":
    """The saved version that a name stands for; None if it stands for a file in a folder."""
    found = _find(reference)
    return None if isinstance(found, Preset) else found


def _find(reference: str) -> "Preset | Version":
    place, colon, name = reference.strip().partition(":")
    if not (colon and place in _PLACES):
        place, name = "", reference.strip()
    for folder in folders.FOLDERS:
        if place == folder and (claimants := folders.file_names(folder).get(name)):
            return folders.load(folder, claimants)
    if not place and "@" not in name:
        places = _places_with(name)
        if places[:2] == ["library", "team"]:
            raise _ambiguous(name, [f"library:{name}", f"team:{name}"])
        if places:
            return _find(f"{places[0]}:{name}")
    elif place in ("", "library"):
        name, at, selector = name.partition("@")
        if _archived(name) is not None:
            from agentkit.store import versions

            return versions.get(name, selector if at else None)
        if at and _places_with(name):
            raise InputError(
                f"{name} is a file, which has no versions or labels. Use it as {name}, "
                "or save it to the library first."
            )
    raise _unknown(name)


def _archived(name: str) -> bool | None:
    """None where no preset of that name is saved."""
    if not location.exists():
        return None
    from agentkit.store import versions

    return versions.is_archived(name)


def _places_with(name: str) -> list[str]:
    """In order of precedence."""
    places: list[str] = [f for f in folders.FOLDERS if name in folders.file_names(f)]
    archived = _archived(name)
    if archived is None:
        return places
    return places or ["library"] if archived else ["library", *places]


def _ambiguous(name: str, forms: list[str]) -> InputError:
    return InputError(f"The name {name} is ambiguous. Write {' or '.join(forms)}.")


def _unknown(name: str) -> InputError:
    known = {known for folder in folders.FOLDERS for known in folders.file_names(folder)}
    if location.exists():
        from agentkit.store import versions

        known.update(versions.saved_names())
    by_folded = {known_name.casefold(): known_name for known_name in known}
    near = [by_folded[n] for n in difflib.get_close_matches(name[:200].casefold(), by_folded)]
    advice = f"Did you mean {' or '.join(near)}? " if near else ""
    return InputError(
        f"No preset is called {name[:200]!r}. {advice}The list of presets has them all."
    )
