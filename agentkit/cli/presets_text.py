"""Lists, histories and differences of presets, as text for a terminal or as JSON for a script."""

import json
import shutil
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Any, TypeVar

from agentkit.cli.output import complain, console, printable, write_exactly

if TYPE_CHECKING:
    from agentkit.presets.diff import Change
    from agentkit.store.catalogue import Entry
    from agentkit.store.labels import Move
    from agentkit.store.paging import Page
    from agentkit.store.versions import Version

Item = TypeVar("Item")
_MARKS = {"same": ("{}", ""), "removed": ("[-{}-]", "red"), "added": ("{{+{}+}}", "green")}


def every_page(read: Callable[..., "Page[Item]"]) -> list[Item]:
    from agentkit.store.paging import MAX_PAGE_SIZE

    pages = [read(page=0, size=MAX_PAGE_SIZE)]
    while pages[-1].more:
        pages.append(read(page=len(pages), size=MAX_PAGE_SIZE))
    return [item for page in pages for item in page.items]


def say(text: str) -> None:
    write_exactly(f"{printable(text)}\n")


def print_json(value: Any) -> None:
    write_exactly(json.dumps(value, default=datetime.isoformat) + "\n")


def version_fields(version: "Version") -> dict[str, Any]:
    return {name: value for name, value in vars(version).items() if name != "preset"}


def print_entries(entries: Sequence["Entry"], as_json: bool) -> None:
    if as_json:
        print_json([_entry_fields(entry) for entry in entries])
    elif entries:
        _table(("NAME", "SOURCE", "VERSION", "LABELS", "ABOUT"), [*map(_entry_row, entries)])
    else:
        complain("No preset matches.")


def _entry_fields(entry: "Entry") -> dict[str, Any]:
    return {
        "name": entry.name,
        "source": entry.source,
        "version": entry.version and entry.version.number,
        "labels": entry.labels,
        "about": entry.preset and entry.preset.about,
        "problem": entry.problem,
    }


def _entry_row(entry: "Entry") -> tuple[str, ...]:
    return (
        entry.name,
        entry.source,
        str(entry.version.number) if entry.version else "",
        ", ".join(f"{label}={number}" for label, number in sorted(entry.labels.items())),
        entry.preset.about if entry.preset else f"Cannot be used: {entry.problem}",
    )


def print_history(
    versions: Sequence["Version"], labels: dict[str, int], moves: Sequence["Move"], as_json: bool
) -> None:
    if as_json:
        saved = [version_fields(version) for version in versions]
        print_json({"versions": saved, "labels": labels, "moves": [asdict(m) for m in moves]})
        return
    rows = [
        (
            str(version.number),
            _when(version.saved_at),
            version.author or "",
            ", ".join(label for label, number in labels.items() if number == version.number),
            version.note,
        )
        for version in versions
    ]
    _table(("VERSION", "SAVED", "BY", "LABELS", "NOTE"), rows)
    if moves:
        say("")
        moved = [
            (m.label, _when(m.moved_at), m.author or "", str(m.before or "-"), str(m.after or "-"))
            for m in moves
        ]
        _table(("LABEL", "MOVED", "BY", "FROM", "TO"), moved)


def print_changes(changes: Sequence["Change"], as_json: bool) -> None:
    """Marked as by `git diff --word-diff`, so that it reads without colour too."""
    if as_json:
        print_json([asdict(change) for change in changes])
        return
    if not changes:
        say("No difference.")
    for change in changes:
        console().print(printable(change.field), style="bold", soft_wrap=True)
        for piece in change.pieces:
            form, style = _MARKS[piece.kind]
            console().print(form.format(printable(piece.text)), style=style, end="", soft_wrap=True)
        console().print("\n")


def _when(moment: datetime) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M")


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """One line a row, for grep. Only a terminal's width cuts one short."""
    cells = [[printable(" ".join(cell.split())) for cell in row] for row in (headings, *rows)]
    widths = [max(map(len, column)) for column in list(zip(*cells, strict=True))[:-1]]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    lines = ("  ".join([*map(str.ljust, row, widths), row[-1]]).rstrip() for row in cells)
    say("\n".join(line if len(line) <= room else f"{line[: room - 1]}…" for line in lines))
