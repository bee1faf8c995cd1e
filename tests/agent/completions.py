"""The labelled completions."""

import json
from pathlib import Path

TOOLS = ("Search", "Calculator", "get_text_length")


def _load(name):
    lines = (Path(__file__).parents[1] / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


CASES = _load("completions.jsonl")
REAL = _load("real-completions.jsonl")
FURTHER = _load("further-completions.jsonl")
