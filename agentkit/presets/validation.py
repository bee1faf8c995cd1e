"""Pydantic's errors, reworded for the person who wrote the file."""

import difflib
import reprlib
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

_MOST_SHOWN = 5


def describe_errors(source: str, error: ValidationError, root: type[BaseModel]) -> str:
    problems = [_describe(details, root) for details in error.errors()[:_MOST_SHOWN]]
    if error.error_count() > _MOST_SHOWN:
        problems.append(f"There are {error.error_count() - _MOST_SHOWN} more problems.")
    return f"{source} cannot be used. " + " ".join(problems)


def _describe(details: ErrorDetails, root: type[BaseModel]) -> str:
    path = details["loc"]
    place = ".".join(str(key)[:60] for key in path) or "The top level"
    if details["type"] == "extra_forbidden":
        # The value is left out: it may be a key that someone tried to put in a preset.
        known = list(_model_at(root, path[:-1]).model_fields)
        close = difflib.get_close_matches(str(path[-1])[:60].lower(), known, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"Use only: {', '.join(known)}."
        return f"{place} is an unknown key. {advice}"
    if details["type"] == "missing":
        return f"{place} is missing. Add it."
    expected = "Input should be keys with values" if "model" in details["type"] else details["msg"]
    return f"{place}: found {reprlib.repr(details['input'])}. {expected}."


def _model_at(model: type[BaseModel], path: tuple[int | str, ...]) -> type[BaseModel]:
    for key in path:
        if key in model.model_fields:
            model = next(_models_in(model.model_fields[str(key)].annotation), model)
    return model


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
