"""The `serpapi` tool: Google's results through SerpApi."""

import os
from collections.abc import Iterator
from typing import Any

from serpapi import GoogleSearch

from agentkit.errors import ToolError
from agentkit.tools import search
from agentkit.tools.base import ToolRequest

_LONGEST_QUERY = 2000
_ANSWER_FIELDS = ("result", "answer", "snippet", "snippet_highlighted_words")
_LISTS = ("organic_results", "top_stories", "news_results", "events_results", "shopping_results")


def run(request: ToolRequest) -> str:
    query = search.query_of(request, _LONGEST_QUERY)
    client = GoogleSearch(
        {"q": query, "api_key": request.key, "output": "json", "gl": "us", "hl": "en"}
    )
    client.timeout = request.spec.timeout + search.SOCKET_GRACE_SECONDS
    client.BACKEND = os.environ.get("AGENTKIT_SERPAPI_URL", "").rstrip("/") or client.BACKEND
    with search.explained("SerpApi"):
        response = client.get_response()
        if response.status_code >= 500:
            response.raise_for_status()
        found = response.json()
    if not response.ok:
        raise search.refusal("SerpApi", response.status_code, found.get("error"))
    # A search with no results has an `error` too, but it has succeeded.
    if "error" in found and found.get("search_metadata", {}).get("status") != "Success":
        raise ToolError(f"SerpApi could not search. {found['error']}")
    blocks = filter(None, _blocks(found, request.spec.results))
    return _direct_answer(found) or "\n\n".join(blocks) or search.NO_RESULTS


def _direct_answer(found: dict[str, Any]) -> str:
    box = found.get("answer_box_list") or found.get("answer_box") or {}
    box = box[0] if isinstance(box, list) else box
    return next((_plain(box[name]) for name in _ANSWER_FIELDS if name in box), _plain(box))


def _blocks(found: dict[str, Any], count: int) -> Iterator[str]:
    yield _plain(found.get("sports_results"))
    graph = found.get("knowledge_graph", {})
    yield _plain({name: value for name, value in graph.items() if isinstance(value, str)})
    hits = (hit for name in _LISTS if isinstance(found.get(name), list) for hit in found[name])
    for hit in list(hits)[:count]:
        fields = (hit.get(name) for name in ("title", "date", "price", "snippet"))
        yield "\n".join(filter(None, [*map(_plain, fields), hit.get("link")]))


def _plain(value: object) -> str:
    """Nested JSON as words, without links and images."""
    if isinstance(value, dict):
        texts = {name: _plain(item) for name, item in value.items() if name != "kgmid"}
        return "; ".join(f"{name}: {text}" for name, text in texts.items() if text)
    if isinstance(value, list):
        return ", ".join(filter(None, map(_plain, value)))
    text = "" if value is None else str(value)
    return "" if text.startswith(("http://", "https://", "data:")) else text
