"""Reading CSV, TSV, XLSX, JSON and JSONL files into columns of text."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

from agentkit.errors import InputError

KINDS = ("csv", "tsv", "xlsx", "json", "jsonl")
QUESTION_NAMES = ("question", "questions", "input", "prompt", "query")
MAX_BYTES = 200_000_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 500
MAX_CELLS = 20_000_000
"""Empty ones too, as a small file can describe a vast table."""
MAX_CSV_CELL_CHARS = 10_000_000
_SHEET_ROWS, _SHEET_COLUMNS = 2**20, 2**14
"""A spreadsheet's size. A file that one saved may be padded with empty cells as far as that."""
_TOP_ROWS = 30
"""How far down the header is looked for."""
_ONE_COLUMN = "\x1f"
"""A separator that no text holds, so that a list of questions keeps its commas."""

Line = tuple[int, Sequence[str]]
"""Where a row is in its file, and its cells."""
Titles = frozenset[str]
"""The keys that the question's column may have."""


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]


def column_key(name: str) -> str:
    """What two spellings of one header have in common."""
    return re.sub(r"[\s_-]+", " ", name).strip(" :*").casefold()


def parse_table(name: str, content: bytes, question: str | None = None) -> Table:
    """`name` gives the kind of file; the `question` column helps to find the header."""
    kind = PurePath(name).suffix.lower().lstrip(".")
    if kind not in (*KINDS, "ndjson", "txt"):
        raise InputError(f"{name} is no known kind of dataset. Save it as {', '.join(KINDS)}.")
    check_size(name, len(content))
    titles = frozenset([column_key(question)] if question else QUESTION_NAMES)
    if kind == "xlsx":
        from agentkit.experiments.workbooks import read_sheets

        return _best_sheet(name, _bounded_sheets(name, read_sheets(name, content)), titles)
    try:
        utf16 = content.startswith((b"\xff\xfe", b"\xfe\xff"))
        text = content.decode("utf-16" if utf16 else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name} is not UTF-8 text (see byte {error.start}). Save it again as UTF-8."
        ) from None
    if text.startswith("```"):  # Pasted from a chat, with its fence.
        text = "\n" + text.partition("\n")[2].rstrip().removesuffix("```")
    if "json" in kind:
        return table_from_records(name, _json_records(name, text, titles))
    return _under_header(name, _delimited(name, text, _separator(text, titles)), titles)


def table_from_records(name: str, records: Iterable[Any]) -> Table:
    """From objects with one key a column, or from bare questions."""
    places: dict[str, int] = {}
    columns: list[str] = []
    rows = []
    for number, found in enumerate(records, 1):
        record = {"question": found} if isinstance(found, str) else found
        if not isinstance(record, Mapping):
            raise InputError(
                f"{name}, row {number}: expected an object such as "
                '{"question": "...", "answer": "..."}.'
            )
        cells: dict[int, str] = {}
        for key, value in record.items():
            place = places.setdefault(column_key(str(key)), len(columns))
            if place == len(columns):
                columns.append(str(key).strip())
            if place in cells:
                raise InputError(f"{name}, row {number}, has {key!r} twice. Rename one.")
            cells[place] = _cell(value)
        _check_shape(name, number, len(columns))
        if any(cell.strip() for cell in cells.values()):
            rows.append(tuple(cells.get(place, "") for place in range(len(columns))))
    width = len(columns)
    return Table(name, tuple(columns), [row + ("",) * (width - len(row)) for row in rows])


def check_size(name: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"{name} holds {size // 10**6} MB; the limit is {MAX_BYTES // 10**6} MB. "
            "Split it, or remove the columns that you do not need."
        )


def _check_shape(name: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has more than {MAX_ROWS:,} rows or {MAX_COLUMNS} columns. Split it."
        )
    _check_cells(name, rows * columns)


def _check_cells(name: str, cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(
            f"{name} has more than {MAX_CELLS:,} cells, counting empty ones. "
            "Split it, or remove the columns that you do not need."
        )


def _bounded_sheets(name: str, sheets: Iterable[Iterator[Line]]) -> Iterator[Iterator[Line]]:
    """A workbook only names its far cells and repeated texts, so its size says little."""
    cells = characters = 0

    def bounded(sheet: Iterator[Line]) -> Iterator[Line]:
        nonlocal cells, characters
        for number, row in sheet:
            if number > _SHEET_ROWS:
                _check_shape(name, number, 0)
            if row:
                cells, characters = cells + len(row), characters + len("".join(row))
                _check_cells(name, cells)
                check_size(f"{name}, unpacked,", characters)
                yield number, row

    return map(bounded, sheets)


def _cell(value: Any) -> str:
    if value is None or value != value:  # A data frame's empty cell is NaN.
        return ""
    if isinstance(value, dict) and isinstance(value.get("text"), list):
        value = value["text"]  # SQuAD's answers, beside their offsets.
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=float)
    return str(value)


def _json_records(name: str, text: str, titles: Titles) -> Iterator[Any]:
    """Reads one JSON value after another, which covers JSON and JSONL under either name."""
    _check_cells(name, sum(map(text.count, ",[{")))
    decoder, gap = json.JSONDecoder(parse_float=Decimal), re.compile(r"\S")
    position = 0
    while start := gap.search(text, position):
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, ArithmeticError) as error:
            raise InputError(f"{name} is not valid JSON: {error}. Mend it there.") from None
        except RecursionError:
            raise InputError(f"{name} is nested too deeply. Expected a list of rows.") from None
        yield from _unwrapped(value, titles)


def _unwrapped(value: Any, titles: Titles) -> Iterable[Any]:
    """The rows in a list, in {"data": [...]}, or in a data frame saved by columns."""
    if isinstance(value, list):
        return value
    if not (isinstance(value, dict) and value):
        return [value]
    parts = list(value.values())
    lists = [p for p in parts if isinstance(p, list) and p and isinstance(p[0], dict)]
    is_row = _names((key for key, cell in value.items() if isinstance(cell, str)), titles)
    # A wrapper may have a `prompt` of its own, beside rows that have a `question`.
    if (
        len(lists) == 1
        and "question" not in map(column_key, value)
        and (not is_row or _names(lists[0][0], titles & {"question"}))
    ):
        return lists[0]
    if is_row:
        return [value]
    if all(isinstance(p, list | dict) and len(p) == len(parts[0]) for p in parts):
        columns = [part.values() if isinstance(part, dict) else part for part in parts]
        return (dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True))
    return [value]


def _separator(text: str, titles: Titles) -> str:
    """The one that sets the question's header apart, or else gives the most even rows."""

    def merit(separator: str) -> tuple[bool, int, int]:
        reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=separator)
        top = list(islice(filter(any, reader), _TOP_ROWS))
        if header := next((row for row in top if _names(row, titles)), None):
            return True, len(header), separator == _ONE_COLUMN
        widths = Counter(len(row) for row in top if len(row) > 1).most_common(1) or [(0, 0)]
        return False, widths[0][1], widths[0][0]

    return max((",", ";", "\t", "|", _ONE_COLUMN), key=merit)


def _delimited(name: str, text: str, separator: str) -> Iterator[Line]:
    csv.field_size_limit(MAX_CSV_CELL_CHARS)
    _check_cells(name, text.count(separator) + text.count("\n"))
    # StringIO would take four bytes for each character.
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            if len(cells) > _SHEET_COLUMNS:
                _check_shape(name, 1, len(cells))
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise InputError(
                f"{name}, line {start}: a cell is over {MAX_CSV_CELL_CHARS:,} characters long. "
                "Shorten it, or close the quote that it starts with."
            ) from None
        raise InputError(
            f"{name}, line {start}: a quote is out of place ({error}). "
            'Put the whole cell in quotes, and write "" for a quote inside it.'
        ) from None


def _names(cells: Iterable[str], titles: Titles) -> bool:
    return not titles.isdisjoint(map(column_key, cells))


def _filled(cells: Sequence[str]) -> int:
    return sum(not cell.isspace() for cell in filter(None, cells))


def _best_sheet(name: str, sheets: Iterable[Iterator[Line]], titles: Titles) -> Table:
    """The first sheet with the question column, or else the first with anything in it."""
    first: Iterable[Line] = ()
    for sheet in sheets:
        top = list(islice((line for line in sheet if _filled(line[1])), _TOP_ROWS))
        if any(_names(cells, titles) for _, cells in top):
            return _under_header(name, chain(top, sheet), titles)
        if top and not first:
            first = chain(top, sheet)
    return _under_header(name, first, titles)


def _under_header(name: str, lines: Iterable[Line], titles: Titles) -> Table:
    filled = (line for line in lines if _filled(line[1]))
    top = list(islice(filled, _TOP_ROWS))
    if not top:
        raise InputError(f"{name} is empty. Expected a header, and then one question a row.")
    usual = Counter(_filled(cells) for _, cells in reversed(top)).most_common(1)[0][0]
    wide = [i for i, (_, cells) in enumerate(top) if _filled(cells) >= min(usual, 2)]
    named = [i for i, (_, cells) in enumerate(top) if _names(cells, titles)]
    start = next((i for i in named if i in wide), (named or wide)[0])
    header = [cell.strip() for cell in top[start][1]]
    places = [place for place, title in enumerate(header) if title]
    rows: list[tuple[str, ...]] = []
    for number, cells in chain(top[start + 1 :], filled):
        _check_shape(name, len(rows) + 1, len(places))
        if _filled(cells[len(header) :]):
            raise InputError(
                f"{name}, line {number}: found {len(cells)} cells under a header of "
                f"{len(header)}. Put quotes around a cell that holds the separator."
            )
        if [cell.strip() for cell in cells] != header:  # Joined files repeat their header.
            rows.append(tuple(cells[place] if place < len(cells) else "" for place in places))
    return Table(name, tuple(header[place] for place in places), rows)
