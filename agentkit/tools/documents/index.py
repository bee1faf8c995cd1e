"""Ranking passages by meaning (FAISS) and by words (BM25), fused by reciprocal rank."""

import logging
import re
from collections import defaultdict

import bm25s
import faiss
import numpy as np

from agentkit.tools.documents.embeddings import Vectors, check_same_model
from agentkit.tools.documents.storage import Passage

logging.getLogger("bm25s").setLevel(logging.WARNING)  # It sets itself to DEBUG.

_CANDIDATES = 1000
_RANK_OFFSET = 60
"""The constant of Cormack, Clarke and Büttcher's reciprocal rank fusion."""


class Index:
    def __init__(self, passages: list[Passage], vectors: Vectors) -> None:
        self._passages = passages
        self._by_meaning = faiss.IndexFlatIP(vectors.shape[1])
        self._by_meaning.add(vectors)
        self._by_words = bm25s.BM25()
        # BM25 cannot index a passage of no words, and no query holds an empty one.
        words = [_words(passage.searchable) or [""] for passage in passages]
        self._by_words.index(words, show_progress=False)

    def search(self, query: str, vector: Vectors, count: int) -> list[Passage]:
        check_same_model(self._by_meaning.d, vector)
        _, nearest = self._by_meaning.search(vector, min(_CANDIDATES, len(self._passages)))
        fused: defaultdict[int, float] = defaultdict(float)
        for ranking in (nearest[0], self._matching(query)):  # In a tie, meaning wins.
            for rank, row in enumerate(ranking, start=1):
                fused[int(row)] += 1 / (_RANK_OFFSET + rank)
        return [self._passages[row] for row in sorted(fused, key=lambda row: -fused[row])[:count]]

    def _matching(self, query: str) -> list[int]:
        if not (words := [word for word in _words(query) if word in self._by_words.vocab_dict]):
            return []
        scores = self._by_words.get_scores(words)
        return [row for row in np.argsort(-scores, kind="stable")[:_CANDIDATES] if scores[row] > 0]


def _words(text: str) -> list[str]:
    words = re.findall(r"\w+", text.casefold())
    return [word for word in words if word not in bm25s.stopwords.STOPWORDS_EN]
