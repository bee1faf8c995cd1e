"""The saved presets. Each save adds a version, and no version is ever changed or removed."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import Connection, select, update

from agentkit.errors import InputError
from agentkit.presets.schema import Preset
from agentkit.store import database, names, packing, paging
from agentkit.store.tables import preset_labels, preset_versions, presets

MAX_NOTE_CHARS = 10_000

Base = int | Literal["latest"] | None
"""The version that an edit began from. None: the name is new. `latest`: on top of whatever is."""


@dataclass(frozen=True)
class Version:
    name: str
    number: int
    id: str
    """Short and unguessable, for links. It stays the same in a copy of the library."""
    author: str | None
    saved_at: datetime
    note: str
    preset: Preset

    @property
    def reference(self) -> str:
        return f"{self.name}@{self.number}"


class ConflictError(InputError):
    """Nothing was saved, as `theirs` was saved after the version that `mine` began from.

    To keep both, save again with `base=theirs.number`, or under another name.
    """

    def __init__(self, mine: Preset, theirs: Version) -> None:
        by = f" by {theirs.author}" if theirs.author else ""
        super().__init__(
            f"{theirs.name} already has version {theirs.number}, saved{by}, which this edit did "
            "not start from. Compare the two, then save on top of it or under another name."
        )
        self.mine, self.theirs = mine, theirs


def save(preset: Preset, *, base: Base, author: str | None = None, note: str = "") -> Version:
    """Adds a version under `preset.name`, and takes that name out of the archive.

    A preset equal to the newest version, with no new note, adds none and returns that version.
    Raises ConflictError if `base` is not the newest version.
    """
    with database.writing() as connection:
        return _save(connection, preset, base, author, note)


def import_presets(
    batch: Iterable[Preset], *, author: str | None = None, note: str = ""
) -> list[Version]:
    """Saves all or none. A name that is taken gets a new version, on top of its history."""
    numbered = list(enumerate(batch))
    # Two imports that lock their names in one order cannot wait for each other.
    numbered.sort(key=lambda pair: names.checked_name(pair[1].name))
    with database.writing() as connection:
        saved = {n: _save(connection, preset, "latest", author, note) for n, preset in numbered}
    return [saved[n] for n in sorted(saved)]


def restore(name: str, number: int, *, base: Base = "latest", author: str | None = None) -> Version:
    """Saves an earlier version again as the newest."""
    return save(get(name, number).preset, base=base, author=author, note=f"Restored from {number}")


def duplicate(preset: Preset, name: str, *, author: str | None = None) -> Version:
    """Starts a new history from any preset. Raises ConflictError if the name is taken."""
    copy = preset.changed({"name": names.checked_name(name)})
    return save(copy, base=None, author=author, note=f"Copy of {preset.name}")


def archive(name: str, archived: bool = True) -> None:
    """Hides a preset from the list, or brings it back. Its versions and links still work."""
    with database.writing() as connection:
        lock(connection, name)
        connection.execute(update(presets).where(presets.c.name == name).values(archived=archived))


def get(name: str, selector: int | str | None = None) -> Version:
    """A version by its number or label; the newest for None or `latest`."""
    with database.reading() as connection:
        return find(connection, name, selector)


def by_id(version_id: str) -> Version:
    """The version that a short link names."""
    with database.reading() as connection:
        query = select(preset_versions).where(preset_versions.c.id == version_id.strip())
        if row := connection.execute(query).first():
            return from_row(row)
    raise InputError(
        "This link names no version in this library. A short link opens only on the server that "
        "made it: ask for a link that holds the whole preset."
    )


def history(name: str, *, page: int = 0, size: int = 50) -> paging.Page[Version]:
    """Newest first."""
    query = select(preset_versions).where(preset_versions.c.name == name)
    query = query.order_by(preset_versions.c.number.desc()).offset(paging.offset(page, size))
    with database.reading() as connection:
        rows = connection.execute(query.limit(size + 1)).all()
    return paging.Page([from_row(row) for row in rows[:size]], more=len(rows) > size)


def is_archived(name: str) -> bool | None:
    """None where no preset of that name is saved."""
    with database.reading() as connection:
        archived: bool | None = connection.scalar(select(presets.c.archived).filter_by(name=name))
    return archived


def saved_names() -> list[str]:
    """Those that are not archived."""
    query = select(presets.c.name).where(~presets.c.archived).order_by(presets.c.sort_key)
    with database.reading() as connection:
        return list(connection.scalars(query))


def find(connection: Connection, name: str, selector: int | str | None) -> Version:
    latest = connection.scalar(select(presets.c.latest).where(presets.c.name == name))
    if latest is None:
        raise _not_saved(name)
    query = select(preset_labels.c.label, preset_labels.c.number)
    labels = {row[0]: row[1] for row in connection.execute(query.filter_by(name=name))}
    wanted = "latest" if selector is None else str(selector)
    number = int(wanted) if wanted.isdecimal() and len(wanted) < 10 else labels.get(wanted, 0)
    found = select(preset_versions).filter_by(
        name=name, number=latest if wanted == "latest" else number
    )
    if row := connection.execute(found).first():
        return from_row(row)
    raise InputError(
        f"{name} has no version or label {wanted[:60]!r}. Its newest version is {latest}, and "
        + (f"its labels are {', '.join(sorted(labels))}." if labels else "it has no labels.")
    )


def lock(connection: Connection, name: str, *, create: bool = False) -> int:
    """Keeps other writers off a preset until the transaction ends. Gives its newest number."""
    if create:
        new = {"name": name, "sort_key": name.casefold(), "latest": 0, "archived": False}
        statement = database.insert(connection, presets).values(**new, words="")
        connection.execute(statement.on_conflict_do_nothing())
    query = select(presets.c.latest).where(presets.c.name == name).with_for_update()
    latest: int | None = connection.scalar(query)
    if latest is None:
        raise _not_saved(name)
    return latest


def append(connection: Connection, version: Version) -> None:
    """Adds the next version of a preset that the caller has locked."""
    row = vars(version) | {"data": packing.pack(version.preset)}
    del row["preset"]
    connection.execute(preset_versions.insert(), row)
    newest = {"latest": version.number, "words": names.searched_text(version.preset)}
    connection.execute(update(presets).where(presets.c.name == version.name), newest)


def from_row(row: Any) -> Version:
    preset = Preset.from_data(packing.unpack(row.data), f"{row.name}@{row.number}")
    return Version(row.name, row.number, row.id, row.author, row.saved_at, row.note, preset)


def _save(
    connection: Connection, preset: Preset, base: Base, author: str | None, note: str
) -> Version:
    name = names.checked_name(preset.name)
    if len(note) > MAX_NOTE_CHARS:
        raise InputError(f"A note has at most {MAX_NOTE_CHARS:,} characters. Shorten it.")
    preset = preset.changed({"name": name})
    latest = lock(connection, name, create=True)
    connection.execute(update(presets).where(presets.c.name == name), {"archived": False})
    if latest:
        newest = find(connection, name, latest)
        if newest.preset == preset and note in ("", newest.note):
            return newest
        if base not in ("latest", latest):
            raise ConflictError(preset, newest)
    now = datetime.now(UTC)
    version = Version(name, latest + 1, secrets.token_hex(6), author, now, note, preset)
    append(connection, version)
    return version


def _not_saved(name: str) -> InputError:
    return InputError(f"No preset called {name[:200]!r} is saved in the library. Save it first.")
