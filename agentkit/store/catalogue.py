"""One list of all presets: the library's, the team folder's and the shipped ones.

Without a search text, only the presets on the page are read. A search reads a folder's files
until the page is full, and remembers each until it changes.
"""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal

from agentkit.errors import InputError
from agentkit.presets.schema import Preset
from agentkit.store import folders, location, paging

if TYPE_CHECKING:
    from agentkit.store.versions import Version

Source = Literal["library", "team", "shipped"]


@dataclass(frozen=True)
class Entry:
    name: str
    source: Source
    preset: Preset | None
    """None for a file that cannot be used; `problem` says why."""
    problem: str | None = None
    version: "Version | None" = None
    """A library preset's newest."""
    labels: dict[str, int] = field(default_factory=dict)

    @property
    def reference(self) -> str:
        """Means this entry to `library.resolve_name`, whatever else has its name."""
        return f"{self.source}:{self.name}"


_Candidate = tuple[str, Callable[[], Entry]]
"""A sort key, and how to read the entry if it turns out to be on the page."""


def search(
    text: str = "",
    *,
    source: Source | None = None,
    archived: bool = False,
    page: int = 0,
    size: int = 50,
) -> paging.Page[Entry]:
    """By name. Each word of `text` must occur in the name, the `about` or a tool's name.

    `archived` lists the library's archive instead.
    """
    skipped, words = paging.offset(page, size), paging.search_words(text)
    end = skipped + size + 1
    lists = [_in_folder(f, words) for f in folders.FOLDERS if source in (None, f) and not archived]
    if source in (None, "library") and location.exists():
        lists.insert(0, _in_library(words, archived, end))
    found = list(islice(heapq.merge(*lists, key=lambda candidate: candidate[0]), skipped, end))
    return paging.Page([read() for _, read in found[:size]], more=len(found) > size)


def _in_folder(folder: folders.Folder, words: list[str]) -> Iterator[_Candidate]:
    try:
        claimants = folders.file_names(folder)
    except InputError as error:
        yield "", partial(Entry, "AGENTKIT_PROMPTS", folder, None, str(error))
        return
    text_of = folders.text_reader(folder)
    for name in sorted(claimants, key=str.casefold):
        key = name.casefold()
        unmet = [word for word in words if word not in key]
        if not unmet or all(map(text_of(claimants[name]).__contains__, unmet)):
            yield key, partial(_from_file, folder, name, claimants[name])


def _from_file(folder: folders.Folder, name: str, claimants: list[str]) -> Entry:
    try:
        return Entry(name, folder, folders.load(folder, claimants))
    except InputError as error:
        return Entry(name, folder, None, str(error))


def _in_library(words: list[str], archived: bool, most: int) -> Iterator[_Candidate]:
    from sqlalchemy import select

    from agentkit.store import database, versions
    from agentkit.store.tables import preset_labels, preset_versions, presets

    listed = (
        select(presets.c.name, presets.c.latest, presets.c.sort_key)
        .where(presets.c.archived == archived)
        .where(*(presets.c.words.contains(word, autoescape=True) for word in words))
        .order_by(presets.c.sort_key, presets.c.name)
        .limit(most)
        .subquery()
    )
    newest = (preset_versions.c.name == listed.c.name) & (
        preset_versions.c.number == listed.c.latest
    )
    query = select(preset_versions).join(listed, newest).order_by(listed.c.sort_key, listed.c.name)
    labels: dict[str, dict[str, int]] = {}
    with database.reading() as connection:
        rows = connection.execute(query).all()
        labelled = select(preset_labels).join(listed, preset_labels.c.name == listed.c.name)
        for found in connection.execute(labelled):
            labels.setdefault(found.name, {})[found.label] = found.number

    def read(row: Any) -> Entry:
        version = versions.from_row(row)
        return Entry(row.name, "library", version.preset, None, version, labels.get(row.name, {}))

    return ((row.name.casefold(), partial(read, row)) for row in rows)
