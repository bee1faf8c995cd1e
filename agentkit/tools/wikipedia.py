"""The `wikipedia` tool: one request a search, within Wikimedia's User-Agent and rate rules."""

import math
import os
import threading
import time
from collections import deque
from urllib.parse import quote

import requests

from agentkit import __version__
from agentkit.cancellation import Cancellation
from agentkit.errors import ToolError
from agentkit.tools import search
from agentkit.tools.base import ToolRequest

WINDOW_SECONDS = 60.0
ANONYMOUS_LIMIT = 10
IDENTIFIED_LIMIT = 200
_LONGEST_QUERY = 300
_MOST_EXTRACTS = 20
_SPARE_HITS = 2
"""Asked for in addition, since disambiguation pages are dropped."""


class _Pace:
    """This process's recent requests to one site."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._sent: deque[float] = deque(maxlen=IDENTIFIED_LIMIT)
        self._barred_until = 0.0

    def bar(self, seconds: float) -> None:
        self._barred_until = time.monotonic() + seconds

    def take_turn(self, limit: int, deadline: float, cancellation: Cancellation) -> None:
        while True:
            with self._lock:
                now = time.monotonic()
                free_at = self._sent[-limit] + WINDOW_SECONDS if len(self._sent) >= limit else 0
                turn = max(free_at, self._barred_until)
                if turn <= now:
                    self._sent.append(now)
                    return
            if turn >= deadline:
                cure = " Set AGENTKIT_CONTACT to raise it." if limit == ANONYMOUS_LIMIT else ""
                raise ToolError(
                    "Wikipedia's rate limit allows the next search in "
                    f"{math.ceil(turn - now)} seconds.{cure}"
                )
            cancellation.sleep(turn - now)


_paces: dict[str, _Pace] = {}


def run(request: ToolRequest) -> str:
    parameters = {
        "action": "query",
        "format": "json",
        "formatversion": "2",
        "generator": "search",
        "gsrsearch": search.query_of(request, _LONGEST_QUERY),
        "gsrlimit": str(min(request.spec.results + _SPARE_HITS, _MOST_EXTRACTS)),
        "prop": "extracts|pageprops",
        "ppprop": "disambiguation",
        "exintro": "1",
        "explaintext": "1",
    }
    with search.explained("Wikipedia"):
        found = _get(parameters, request).json()
    if "error" in found:
        raise ToolError(f"Wikipedia could not search. {found['error'].get('info', '')}")
    pages = found.get("query", {}).get("pages", [])
    ranked = sorted(pages, key=lambda page: page.get("index", 0))
    summaries = [
        f"Page: {page['title']}\nSummary: {page['extract'].strip()}"
        for page in ranked
        if page.get("extract") and "disambiguation" not in page.get("pageprops", {})
    ]
    return "\n\n".join(summaries[: request.spec.results]) or search.NO_RESULTS


def _get(parameters: dict[str, str], request: ToolRequest) -> requests.Response:
    site = (os.environ.get("AGENTKIT_WIKIPEDIA_URL") or "https://en.wikipedia.org").rstrip("/")
    url = site if site.endswith("api.php") else f"{site}/w/api.php"
    contact = os.environ.get("AGENTKIT_CONTACT", "").strip()
    limit = IDENTIFIED_LIMIT if contact else ANONYMOUS_LIMIT
    pace = _paces.setdefault(url, _Pace())
    deadline = time.monotonic() + request.spec.timeout
    while True:
        pace.take_turn(limit, deadline, request.context.cancellation)
        response = requests.get(
            url,
            parameters,
            headers={"User-Agent": _user_agent(contact)},
            timeout=request.spec.timeout + search.SOCKET_GRACE_SECONDS,
        )
        if response.status_code != requests.codes.too_many_requests:
            response.raise_for_status()
            return response
        wait = response.headers.get("Retry-After", "")
        pace.bar(max(int(wait), 1) if wait.isdecimal() else WINDOW_SECONDS)


def _user_agent(contact: str) -> str:
    comment = f" ({quote(contact, safe=' @:/;+,?=&%#')})" if contact else ""
    return f"ReActPlayground/{__version__}{comment} requests/{requests.__version__}"
