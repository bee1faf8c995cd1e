"""Stand-ins for what document collections reach: web pages and OpenAI's embeddings."""

import json
import zlib

from tests.support.search_services import Service, words


class WebPages(Service):
    """`pages` maps a path to HTML, or to the arguments of `Exchange.reply`."""

    def __init__(self, pages=None):
        super().__init__()
        self.pages = dict(pages or {})
        self.environment = {"AGENTKIT_ALLOW_PRIVATE_URLS": "1"}

    def answer(self, exchange):
        page = self.pages.get(exchange.route, (b"Not found", 404))
        if isinstance(page, str):
            page = (page.encode(), 200, {"Content-Type": "text/html; charset=utf-8"})
        exchange.reply(*page)


class OpenAIEmbeddings(Service):
    """A text's vector counts its words, so texts that share words lie close together."""

    key = "sk-stand-in-secret"
    dimensions = 256

    @property
    def environment(self):
        return {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": self.key}

    def answer(self, exchange):
        if exchange.headers.get("Authorization") != f"Bearer {self.key}":
            error = {"message": "Incorrect API key provided.", "code": "invalid_api_key"}
            return exchange.reply({"error": error}, 401)
        if exchange.route != "/v1/embeddings":
            return exchange.reply({"error": {"message": "Unknown URL."}}, 404)
        body = json.loads(exchange.body)
        data = [
            {"object": "embedding", "index": index, "embedding": self.vector(text)}
            for index, text in enumerate(body["input"])
        ]
        return exchange.reply({"object": "list", "model": body["model"], "data": data})

    def vector(self, text):
        vector = [0.0] * self.dimensions
        for word in words(text):
            vector[zlib.crc32(word.encode()) % self.dimensions] += 1
        return vector
