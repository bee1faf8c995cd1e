"""Replays an agent's requests on the embedded model under other settings of llama.cpp.

    python -m benchmarks.embedded_settings FOLDER [SETTING...]

FOLDER keeps the requests and the requantised models between calls. The variable AT_ONCE says how
many requests are sent together.
"""

import json
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import gguf
import httpx2

import agentkit
from agentkit.models import embedded
from agentkit.models.embedded import child, sources
from agentkit.models.embedded.cores import thread_count

WORD_PROBLEMS = str(Path(__file__).with_name("study") / "gsm8k-tuned.yaml")
WORKLOAD = [
    ("calculator", "server", "What is 80451 * 372?"),
    ("calculator", "off", "What is 61927 * 845?"),
    ("react", "server", "What is 29384 * 576?"),
    ("react", "off", "What is 71205 * 918?"),
    ("reverse", "server", "Reverse the word thermometer."),
    ("length", "server", "How many characters are in the word photosynthesis?"),
    (WORD_PROBLEMS, "server", "A bus has 14 rows of 4 seats. 19 are taken. How many are free?"),
    (WORD_PROBLEMS, "server", "Tea costs $3 and cake twice that. What do 5 of each cost?"),
]
AT_ONCE = int(os.environ.get("AT_ONCE", "1"))

Reply = dict[str, Any]


def requests(folder: Path) -> list[str]:
    file = folder / "requests.json"
    if not file.exists():
        os.environ["AGENTKIT_HOME"] = str(folder)
        runs = [agentkit.run(p, q, stop_mode=mode, max_steps=3) for p, mode, q in WORKLOAD]
        file.write_text(json.dumps([step.request for run in runs for step in run.steps]))
        embedded.stop()
    return json.loads(file.read_text())


def requantise(kind: str, folder: Path, params: Any) -> None:
    """The token embeddings, which are also the output layer, keep their 8 bits."""
    target = folder / f"{kind}.gguf"
    if not target.exists():
        reader, writer = gguf.GGUFReader(params.model.path), gguf.GGUFWriter(target, "llama")
        for name, field in reader.fields.items():
            if not name.startswith("GGUF.") and name != "general.architecture":
                writer.add_key_value(name, field.contents(), *field.types)
        for tensor in reader.tensors:
            data, stored = tensor.data, tensor.tensor_type
            if stored.name == "Q8_0" and tensor.name.startswith("blk."):
                values, stored = gguf.dequantize(data, stored), gguf.GGMLQuantizationType[kind]
                data = gguf.quantize(values, stored)
            writer.add_tensor(tensor.name, data, raw_dtype=stored)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
    params.model.path = str(target)


def threads(count: int, _: Path, params: Any) -> None:
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = count


def speculate(matched: int, guessed: int, _: Path, params: Any) -> None:
    from xllamacpp import common_speculative_type as kinds

    params.speculative.types = [kinds.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
    params.speculative.ngram_simple.size_n = matched
    params.speculative.ngram_simple.size_m = guessed


SETTINGS: dict[str, Callable[[Path, Any], None]] = {
    "default": lambda *_: None,
    "1 thread": partial(threads, 1),
    "4 threads": partial(threads, 4),
    "Q5_0": partial(requantise, "Q5_0"),
    "Q4_0": partial(requantise, "Q4_0"),
    "n-gram 2+3": partial(speculate, 2, 3),
    "n-gram 3+3": partial(speculate, 3, 3),
    "n-gram 4+7": partial(speculate, 4, 7),
    "n-gram 12+48": partial(speculate, 12, 48),
}


def replay(setting: str, folder: Path, bodies: list[str]) -> tuple[float, list[Reply]]:
    params = child.parameters(str(sources.model_file()), "model", "key", thread_count())
    SETTINGS[setting](folder, params)
    server = child.start_server(params)
    post = partial(
        httpx2.post,
        f"{server.listening_address}/v1/completions",
        headers={"Authorization": "Bearer key"},
        timeout=600,
    )
    post(json={"prompt": "Load the weights.", "max_tokens": 2})
    started = time.perf_counter()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        replies = list(
            pool.map(lambda body: post(json=json.loads(body) | {"stream": False}).json(), bodies)
        )
    return time.perf_counter() - started, replies


def rate(replies: list[Reply], phase: str) -> float:
    timings = [reply["timings"] for reply in replies]
    return 1000 * sum(t[f"{phase}_n"] for t in timings) / sum(t[f"{phase}_ms"] for t in timings)


def main(folder: Path, settings: list[str]) -> None:
    folder.mkdir(exist_ok=True)
    embedded.prepare()
    bodies, first = requests(folder), list[str]()
    print("| Setting | Seconds | Prompt, tokens/s | Output, tokens/s | Same reply as the first |")
    print("|---|---|---|---|---|")
    for setting in settings:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            seconds, replies = process.submit(replay, setting, folder, bodies).result()
        texts = [reply["choices"][0]["text"] for reply in replies]
        first = first or texts
        same = sum(a == b for a, b in zip(first, texts, strict=True))
        speeds = f"{rate(replies, 'prompt'):.0f} | {rate(replies, 'predicted'):.1f}"
        print(f"| {setting} | {seconds:.0f} | {speeds} | {same} of {len(texts)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(SETTINGS))
