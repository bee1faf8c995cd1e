import os
import random
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import numpy as np
import psutil
import pytest
from tokenizers import Tokenizer

from agentkit.errors import InputError, ModelError
from agentkit.models import embedded
from tests.support.model_hub import CONFIG, ModelHub, safetensors, tiny_weights

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
GENERATING_PARENT = """
import json, sys, urllib.request
from agentkit.models import embedded
endpoint = embedded.endpoint()
body = json.dumps({"prompt": "One", "max_tokens": 4000, "ignore_eos": True, "stream": True})
headers = {"Authorization": f"Bearer {endpoint.api_key}", "Content-Type": "application/json"}
request = urllib.request.Request(f"{endpoint.base_url}/completions", body.encode(), headers)
stream = urllib.request.urlopen(request)
stream.readline()
try:
    print("generating", flush=True)
    sys.stdin.readline()
except KeyboardInterrupt:
    pass
"""


@pytest.fixture(autouse=True)
def _small_model(monkeypatch):
    monkeypatch.setenv("AGENTKIT_EMBEDDED_MODEL", SMALL_MODEL)
    yield
    embedded.stop()


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ModelHub() as hub:
        hub.install(monkeypatch, tmp_path / "cache")
        yield hub


def connect():
    endpoint = embedded.endpoint()
    headers = {"Authorization": f"Bearer {endpoint.api_key}"}
    return httpx2.Client(base_url=endpoint.base_url[:-3], headers=headers, timeout=120)


def complete(prompt, **options):
    with connect() as client:
        body = {"prompt": prompt, "temperature": 0, "max_tokens": 1} | options
        return client.post("/v1/completions", json=body)


def server_process(parent=None):
    children = psutil.Process(parent).children()
    [child] = [c for c in children if c.status() != "zombie" and "child.py" in c.cmdline()[-1]]
    return child


def test_answers_and_reuses_the_prefix():
    prompt = "The capital of France is"
    assert complete(prompt).json()["choices"][0]["text"] == " Paris"
    assert complete(f"{prompt} Paris.").json()["timings"]["cache_n"] >= 5
    assert not embedded.supports_tools()


def test_tokens_equal_the_hub_tokenizers():
    reference = Tokenizer.from_pretrained(SMALL_MODEL).compile()
    pieces = ["a", " ", "  ", "\n", "\t", "\r\n", "37593", "3.5", "'s", "'S", "é", "e\u0301"]
    pieces += ["中文", "：", "×", "😀", "<|im_start|>", "Action:", "²", "٣", "\xa0", "_"]
    chance = random.Random(1)
    with connect() as client:
        for _ in range(100):
            text = "".join(chance.choices(pieces, k=12))
            reply = client.post("/tokenize", json={"content": text, "add_special": True})
            assert reply.json()["tokens"] == list(reference.encode(text).ids), repr(text)


def reference_logprobs(weights, tokens):
    """The tiny model's next token, worked out in the hub's own layout."""

    def weight(name):
        return next(value for key, value in weights.items() if key.endswith(f".{name}.weight"))

    def norm(x, name):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5) * weight(name)

    def rotate(x):
        angles = np.outer(range(len(tokens)), CONFIG["rope_theta"] ** (-np.arange(32) / 32))
        turned = (x[:, :32] + 1j * x[:, 32:]) * np.exp(1j * angles)
        return np.hstack([turned.real, turned.imag])

    x = weight("embed_tokens")[tokens]
    q, k, v = (norm(x, "input_layernorm") @ weight(f"{name}_proj").T for name in "qkv")
    scores = [np.exp(rotate(k) @ rotate(head)[-1] / 8) for head in np.hsplit(q, 2)]
    x = x[-1] + weight("o_proj") @ np.hstack([score @ v / score.sum() for score in scores])
    gate, up = (weight(f"{n}_proj") @ norm(x, "post_attention_layernorm") for n in ("gate", "up"))
    x = x + weight("down_proj") @ (gate / (1 + np.exp(-gate)) * up)
    logits = weight("embed_tokens") @ norm(x, "norm")
    return logits - np.log(np.exp(logits).sum())


@pytest.mark.parametrize("dtype", ["BF16", "F16", "F32"])
def test_converted_shards_compute_what_the_original_does(hub, dtype):
    weights, tokens = tiny_weights(), list(b"What is 37593 * 67?")
    del hub.files["model.safetensors"]
    for shard in (0, 1):
        half = dict(list(weights.items())[shard::2])
        hub.files[f"model-0000{shard + 1}-of-00002.safetensors"] = safetensors(half, dtype)
    only_ascii = [[token, False] for token in range(128, 258)]
    reply = complete(tokens, logprobs=20, logit_bias=only_ascii).json()
    likeliest = reply["choices"][0]["logprobs"]["content"][0]["top_logprobs"]
    expected = reference_logprobs(weights, tokens)[[token["id"] for token in likeliest]]
    assert len(likeliest) == 20
    assert [token["logprob"] for token in likeliest] == pytest.approx(expected, abs=0.15)


def test_one_prompt_may_fill_the_context_but_not_pass_it(hub):
    assert embedded.endpoint().context_tokens == 8192
    assert complete([65] * 8100).json()["usage"]["prompt_tokens"] == 8100
    refused = complete([65] * 8200)
    assert refused.status_code == 400
    assert refused.json()["error"]["type"] == "exceed_context_size_error"


def test_needs_its_key_and_shows_no_page(hub):
    endpoint = embedded.endpoint()
    assert endpoint.base_url.startswith("http://127.0.0.1:")
    assert httpx2.post(f"{endpoint.base_url}/completions", json={"prompt": "a"}).status_code == 401
    with connect() as client:
        assert client.get("/").status_code == 404
    child = server_process()
    assert endpoint.api_key not in f"{endpoint!r} {child.cmdline()} {child.environ()}"


def test_one_server_outlives_the_threads_that_started_it_and_restarts(hub):
    with ThreadPoolExecutor(4) as pool:
        [first] = set(pool.map(lambda _: embedded.endpoint(), range(4)))
    assert complete([65], max_tokens=0).status_code == 200
    assert embedded.endpoint() is first
    child = server_process()
    child.kill()
    child.wait(10)
    assert embedded.endpoint() != first
    child = server_process()
    embedded.stop()
    assert not child.is_running()


@pytest.mark.parametrize("ending", ["exit", "ctrl-c", "kill"])
def test_ends_quietly_with_its_parent_in_mid_generation(ending):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-c", GENERATING_PARENT]
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as parent:
        assert parent.stdout.readline() == "generating\n"
        child = server_process(parent.pid)
        if ending != "exit":
            os.killpg(parent.pid, signal.SIGINT if ending == "ctrl-c" else signal.SIGKILL)
        assert parent.communicate(timeout=30) == ("", "")
    assert parent.returncode == (-signal.SIGKILL if ending == "kill" else 0)
    child.wait(10)


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [(b"text", InputError, "not a readable GGUF"), (b"GGUF\3\0\0\0", ModelError, "did not start")],
)
def test_a_damaged_local_file(monkeypatch, tmp_path, content, error, message):
    (tmp_path / "my model.gguf").write_bytes(content)
    monkeypatch.setenv("AGENTKIT_EMBEDDED_MODEL", "my model.gguf")
    with pytest.raises(error, match=message):
        embedded.endpoint()


@pytest.mark.parametrize("threads", ["0", "many", "-1", "9999"])
def test_a_wrong_thread_count(monkeypatch, threads):
    monkeypatch.setenv("AGENTKIT_EMBEDDED_THREADS", threads)
    with pytest.raises(InputError, match="whole number from 1"):
        embedded.endpoint()
