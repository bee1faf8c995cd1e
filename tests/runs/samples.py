"""Runs to store and export, all made from one real export."""

import json
import uuid
from pathlib import Path

import agentkit

FORMAT_1 = Path(__file__).with_name("format-1.json")
"""Written by the first release. Never change it: every later release must import it."""

HOSTILE = (
    "````\n# Heading\n<script>alert(1)</script><img src='http://localhost:1/x'>\n~~~\n"
    "![x](http://localhost:1/y) `a` </title></style>\r```\x1b[2J\x00\u202e"
)


def entry(**changes):
    return json.loads(FORMAT_1.read_bytes())["runs"][0] | {"id": uuid.uuid4().hex} | changes


def as_file(*entries):
    return json.dumps({"format": 1, "runs": entries}).encode()


def store(*entries, author=None):
    return agentkit.import_runs(as_file(*entries), author=author).added


def hostile_entry():
    """Every free text of a run is `HOSTILE`."""
    run = entry(question=HOSTILE, answer=HOSTILE, note=HOSTILE, variables={HOSTILE: HOSTILE})
    run["preset"] |= {"name": HOSTILE, "model": HOSTILE, "about": HOSTILE}
    step = run["steps"][0]
    texts = ("prompt", "request", "completion", "reasoning", "observation", "finish_reason")
    step |= dict.fromkeys(texts, HOSTILE) | {"notes": [HOSTILE], "nested": [{"prompt": HOSTILE}]}
    step["action"] = {"tool": HOSTILE, "input": HOSTILE}
    step["findings"][0] |= {"kind": HOSTILE[:100], "cause": HOSTILE, "cure": HOSTILE}
    step["inventions"][0] |= {"text": HOSTILE, "real": HOSTILE, "action": step["action"]}
    return run
