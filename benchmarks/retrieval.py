"""How often the `documents` tool puts a supporting paragraph of HotpotQA in its top 3.

    python benchmarks/retrieval.py hotpotqa.json [--collection NAME]

The file is a list of questions in the format of HotpotQA's distractor set (Yang et al., 2018).
Each paragraph becomes one file, named by its title, and all go into one collection.
"""

import argparse
import json
import os
import re
import tempfile
from pathlib import Path

from agentkit.cancellation import Cancellation
from agentkit.models.keys import Keyring
from agentkit.presets.schema import ToolSpec
from agentkit.tools.base import ToolContext
from agentkit.tools.documents.library import add_documents
from agentkit.tools.toolbox import Toolbox


def no_model(*_: object) -> str:
    raise AssertionError("A search asks no language model.")


def measure(dataset: Path, collection: str) -> None:
    rows = json.loads(dataset.read_bytes())
    paragraphs = {title: "".join(text) for row in rows for title, text in row["context"]}
    add_documents(collection, [(f"{t}.txt", text.encode()) for t, text in paragraphs.items()])
    toolbox = Toolbox([ToolSpec(use="documents", collection=collection)], Keyring())
    some = every = 0
    for row in rows:
        result = toolbox.call("Documents", row["question"], ToolContext(Cancellation(), no_model))
        if result.failed:
            raise SystemExit(result.text)
        found = set(re.findall(r"^Source: (.*)\.txt$", result.text, re.MULTILINE))
        supporting = {title for title, _ in row["supporting_facts"]}
        some += bool(found & supporting)
        every += supporting <= found
    print(f"{len(rows)} questions, {len(paragraphs)} paragraphs")
    print(f"A supporting paragraph in the top 3: {some}\nAll of them: {every}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the documents tool on HotpotQA.")
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--collection", help="keep the collection under this name")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if not arguments.collection:
            os.environ["AGENTKIT_HOME"] = scratch
        measure(arguments.dataset, arguments.collection or "hotpotqa")


if __name__ == "__main__":
    main()
