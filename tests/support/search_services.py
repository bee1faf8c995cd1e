"""Stand-ins for SerpApi, Tavily and Wikipedia, written from each service's documentation.

    with SerpApi({"Title": "Text"}).installed(monkeypatch) as service:
        ...

A query finds the pages that share a word with it, best first.
"""

import copy
import json
import re
from collections import deque
from urllib.parse import quote

from tests.support.loopback import Loopback


class Service(Loopback):
    """`requests` holds every exchange. Replies in `script` are used first, one a request.

    A scripted reply is the arguments of `Exchange.reply`, or "hang".
    """

    def __init__(self):
        super().__init__()
        self.requests = []
        self.script = deque()

    def installed(self, monkeypatch):
        """Points the product at this stand-in, by the variables in `environment`."""
        for name, value in self.environment.items():
            monkeypatch.setenv(name, value)
        return self

    def respond(self, exchange):
        self.requests.append(copy.copy(exchange))
        if not self.script:
            self.answer(exchange)
        elif (reply := self.script.popleft()) == "hang":
            self.closing.wait()
        else:
            exchange.reply(*reply)


def words(text):
    return set(re.findall(r"\w+", text.lower()))


class SearchService(Service):
    def __init__(self, pages=None):
        super().__init__()
        self.pages = dict(pages or {})
        self.queries = []

    def find(self, query):
        """Title, text and address of each hit."""
        self.queries.append(query)
        shared = {t: len(words(query) & words(f"{t} {text}")) for t, text in self.pages.items()}
        ranked = sorted(filter(shared.get, shared), key=shared.get, reverse=True)
        return [(t, self.pages[t], f"https://example.com/{quote(t)}") for t in ranked]


class SerpApi(SearchService):
    key = "serpapi-stand-in-secret"

    @property
    def environment(self):
        return {"AGENTKIT_SERPAPI_URL": self.url, "SERPAPI_API_KEY": self.key}

    def answer(self, exchange):
        if exchange.route != "/search" or exchange.query.get("engine") != "google":
            return exchange.reply({"error": "Unsupported search engine."}, 400)
        if exchange.query.get("api_key") != self.key:
            return exchange.reply({"error": "Invalid API key."}, 401)
        hits = [
            {"position": position, "title": title, "snippet": text, "link": link}
            for position, (title, text, link) in enumerate(self.find(exchange.query["q"]), 1)
        ]
        nothing = {"error": "Google hasn't returned any results for this query."}
        found = {"organic_results": hits} if hits else nothing
        return exchange.reply({"search_metadata": {"status": "Success"}, **found})


class Tavily(SearchService):
    key = "tvly-stand-in-secret"

    @property
    def environment(self):
        return {"AGENTKIT_TAVILY_URL": self.url, "TAVILY_API_KEY": self.key}

    def answer(self, exchange):
        if exchange.headers.get("Authorization") != f"Bearer {self.key}":
            return exchange.reply({"detail": {"error": "Unauthorized."}}, 401)
        body = json.loads(exchange.body)
        if exchange.route != "/search" or len(body["query"]) > 400:
            return exchange.reply({"detail": {"error": "Query is too long."}}, 400)
        hits = [
            {"title": title, "url": link, "content": text, "score": 0.9}
            for title, text, link in self.find(body["query"])[: body.get("max_results", 5)]
        ]
        return exchange.reply({"query": body["query"], "results": hits, "response_time": 0.1})


class Wikipedia(SearchService):
    """A page whose title ends in "(disambiguation)" is marked as one."""

    def installed(self, monkeypatch):
        # An earlier stand-in on the same port may have left a rate limit behind.
        monkeypatch.setattr("agentkit.tools.wikipedia._paces", {})
        return super().installed(monkeypatch)

    @property
    def environment(self):
        return {"AGENTKIT_WIKIPEDIA_URL": self.url, "AGENTKIT_CONTACT": "operator@example.com"}

    def answer(self, exchange):
        agent = exchange.headers.get("User-Agent", "python-requests")
        if exchange.route != "/w/api.php" or agent.startswith("python-requests"):
            return exchange.reply(b"Set a user agent.", 403)
        hits = self.find(exchange.query["gsrsearch"])[: int(exchange.query["gsrlimit"])]
        pages = [
            {"title": title, "index": index, "extract": text}
            | ({"pageprops": {"disambiguation": ""}} if title.endswith("(disambiguation)") else {})
            for index, (title, text, _) in enumerate(hits, 1)
        ]
        # The order of the list says nothing: rank is in `index`.
        found = {"query": {"pages": pages[::-1]}} if pages else {}
        return exchange.reply({"batchcomplete": True, **found})
