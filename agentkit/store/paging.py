"""One page of a long list. There is no total, as counting would read the whole list."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from agentkit.errors import InputError

MAX_PAGE_SIZE = 10_000
_MAX_PAGE = 1_000_000
_MAX_SEARCH_CHARS = 500

Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    more: bool
    """Whether another page follows."""


def offset(page: int, size: int) -> int:
    """How many items come before `page`, which counts from 0."""
    if not (0 <= page <= _MAX_PAGE and 1 <= size <= MAX_PAGE_SIZE):
        raise InputError(
            f"Page {page} of size {size} cannot be shown. "
            f"Pages go from 0 to {_MAX_PAGE:,} and hold 1 to {MAX_PAGE_SIZE:,} items."
        )
    return page * size


def search_words(text: str) -> list[str]:
    """What a search looks for: each word, anywhere, in any letter case."""
    if len(text) > _MAX_SEARCH_CHARS:
        raise InputError(f"A search has at most {_MAX_SEARCH_CHARS:,} characters. Shorten it.")
    return list(dict.fromkeys(text.casefold().split()))
