"""Writes the study's arithmetic rows, and its four variants for each dataset, into a folder.

python benchmarks/study/prepare.py FOLDER
"""

import argparse
import json
import random
from pathlib import Path

from agentkit.presets.files import dumps, load_file
from agentkit.presets.schema import Preset

HERE = Path(__file__).parent
SEED = 2027
ROWS = 50
TUNED = {
    "arithmetic": HERE.parents[1] / "prompts" / "calculator.yaml",
    "gsm8k": HERE / "gsm8k-tuned.yaml",
    "hotpotqa": HERE / "hotpotqa-tuned.yaml",
}
MAX_STEPS = {"arithmetic": 4, "gsm8k": 4, "hotpotqa": 3}
MAX_TOKENS = {"arithmetic": 96, "gsm8k": 192, "hotpotqa": 96}


def multiplications() -> list[dict[str, str]]:
    chance = random.Random(SEED)
    pairs = [(chance.randint(10_000, 99_999), chance.randint(100, 999)) for _ in range(ROWS)]
    return [{"question": f"What is {a} * {b}?", "answer": str(a * b)} for a, b in pairs]


def variants(dataset: str) -> dict[str, Preset]:
    """All four have the same model, tools and limits. No run may fail for a slow machine."""
    limits = {
        "max_steps": MAX_STEPS[dataset],
        "sampling": {"max_tokens": MAX_TOKENS[dataset]},
        "max_seconds": 86_400,
    }
    tuned = load_file(TUNED[dataset]).changed(limits)
    tools = [tool.model_copy(update={"timeout": 3600}) for tool in tuned.tools]
    tuned = tuned.changed({"tools": tools})
    stock = Preset().changed({**limits, "tools": tools})
    return {
        "langchain": stock.changed({"parser": "langchain", "handle_parsing_errors": True}),
        "tuned": tuned,
        "stock-no-stop": stock.changed({"stop_mode": "off"}),
        "tuned-no-stop": tuned.changed({"stop_mode": "off"}),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the study's rows and variants.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    rows = "".join(f"{json.dumps(row)}\n" for row in multiplications())
    (folder / "arithmetic.jsonl").write_text(rows, encoding="utf-8")
    for dataset in TUNED:
        for name, preset in variants(dataset).items():
            text = dumps(preset.changed({"name": name}))
            (folder / f"{dataset}-{name}.yaml").write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
