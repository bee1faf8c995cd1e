"""The cells of an XLSX workbook, as text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL

from agentkit.errors import InputError
from agentkit.experiments.tables import Line, check_size


def read_sheets(name: str, content: bytes) -> list[Iterator[Line]]:
    """The visible sheets, each read when it is iterated."""
    with _reading(name), warnings.catch_warnings(action="ignore"):
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
        check_size(f"{name}, unpacked,", sum(part.file_size for part in parts))
        values, formulas = (
            openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=computed)
            for computed in (True, False)
        )
    visible = (sheet for sheet in values.worksheets if sheet.sheet_state == "visible")
    return [_lines(name, sheet, formulas[sheet.title]) for sheet in visible]


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # A damaged part raises whatever its parser does.
        raise InputError(
            f"{name} cannot be read as a workbook ({error}). Save it again as XLSX or CSV."
        ) from None


def _lines(name: str, values: Any, formulas: Any) -> Iterator[Line]:
    with _reading(name):
        # Some programs write a wrong size, which would cut rows off.
        values.reset_dimensions()
        formulas.reset_dimensions()
        for number, (row, sources) in enumerate(zip(values.rows, formulas.rows, strict=True), 1):
            for cell, source in zip(row, sources, strict=True):
                if source.data_type == "f" and cell.value is None and cell.data_type == "n":
                    raise InputError(
                        f"{name}, cell {source.coordinate}, has a formula that was never worked "
                        "out. Open the file in a spreadsheet program and save it."
                    )
            yield number, ["" if cell is EMPTY_CELL else _text(cell) for cell in row]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if not isinstance(value, int | float):
        return str(value)
    style = cell.number_format or ""
    if style.endswith("%"):
        return f"{value * 100:.15g}%"
    # A spreadsheet keeps 15 digits, and keeps 007 as 7 with the format 000.
    text = str(value) if isinstance(value, int) else f"{value:.15g}"
    return text.zfill(len(style)) if re.fullmatch("0+", style) else text
