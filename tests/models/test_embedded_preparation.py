import json
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

import agentkit
from agentkit.cancellation import Cancellation, CancelledError
from agentkit.errors import InputError, ModelError
from agentkit.models import embedded
from agentkit.models.embedded import download, sources
from tests.support.model_hub import CONFIG, REPOSITORY, ModelHub, safetensors, tiny_weights

PREPARE = [sys.executable, "-c", "from agentkit.models import embedded; embedded.prepare()"]
CONTENT = b"GGUF" + bytes(range(256)) * 2000


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    monkeypatch.setattr(download, "RETRY_PAUSES", (0, 0))
    with ModelHub() as hub:
        hub.install(monkeypatch, tmp_path / "cache")
        yield hub


def downloaded():
    return sum(path.stat().st_size for path in sources.locate().downloads.glob("*"))


def wait_for_bytes():
    deadline = time.monotonic() + 60
    while not downloaded():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_converts_once_with_progress_and_removes_the_download(hub):
    assert not embedded.is_ready()
    assert embedded.download_size() == len(hub.files["model.safetensors"])
    seen = []
    embedded.prepare(seen.append)
    embedded.prepare()
    finished = [progress.stage for progress in seen if progress.done == progress.total]
    assert finished == ["Downloading", "Checking", "Converting"]
    assert (embedded.is_ready(), embedded.download_size(), downloaded()) == (True, 0, 0)
    assert hub.starts == [0]


def test_default_size_needs_no_network(monkeypatch):
    monkeypatch.delenv("AGENTKIT_EMBEDDED_MODEL")
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert embedded.download_size() == sources.DEFAULT_DOWNLOAD_BYTES
    with pytest.raises(ModelError, match="HF_HUB_OFFLINE is set"):
        embedded.prepare()


def test_importing_loads_nothing_heavy():
    code = "import sys, agentkit.models.embedded; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "gguf", "xllamacpp", "huggingface_hub", "filelock"} & set(loaded)


@pytest.mark.parametrize("faults", [["drop"] * 5, ["drop", "whole"]])
def test_a_broken_connection_continues(hub, faults):
    hub.files, hub.faults = {"tiny.gguf": CONTENT}, list(faults)
    embedded.prepare()
    assert hub.starts[:2] == [0, len(CONTENT) // 2]
    assert sources.model_file().read_bytes() == CONTENT


def test_resumes_after_kill(hub):
    hub.files, hub.faults = {"tiny.gguf": CONTENT}, ["stall"]
    with subprocess.Popen(PREPARE) as process:
        try:
            wait_for_bytes()
        finally:
            process.kill()
    kept = downloaded()
    assert not embedded.is_ready()
    assert embedded.download_size() == len(CONTENT) - kept
    embedded.prepare()
    assert hub.starts == [0, kept]
    assert sources.model_file().read_bytes() == CONTENT


def test_a_waiter_sees_progress_and_takes_over_from_a_cancelled_stall(hub):
    hub.faults = ["stall"]
    cancellation, relayed = Cancellation(), threading.Event()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(embedded.prepare, None, cancellation)
        wait_for_bytes()
        second = pool.submit(embedded.prepare, lambda _: relayed.set())
        was_relayed = relayed.wait(60)
        cancellation.cancel()
        assert isinstance(first.exception(60), CancelledError)
        second.result(60)
    assert was_relayed and embedded.is_ready()
    assert hub.starts[1] > 0


def test_cancelled_conversion_keeps_the_download(hub):
    cancellation = Cancellation()
    with pytest.raises(CancelledError):
        embedded.prepare(lambda p: p.stage == "Converting" and cancellation.cancel(), cancellation)
    assert not embedded.is_ready()
    embedded.prepare()
    assert embedded.is_ready() and hub.starts == [0]


def test_threads_and_processes_download_once(hub):
    with ThreadPoolExecutor(6) as pool:
        jobs = [pool.submit(subprocess.check_call, PREPARE) for _ in range(2)]
        jobs += [pool.submit(embedded.prepare) for _ in range(4)]
    assert [job.exception() for job in jobs] == [None] * 6
    assert hub.starts == [0]


def test_a_corrupt_download_is_refused_then_fetched_again(hub):
    hub.faults = ["corrupt"]
    with pytest.raises(ModelError, match="checksum"):
        embedded.prepare()
    assert not embedded.is_ready()
    embedded.prepare()
    assert hub.starts == [0, 0]


def test_too_little_disk_is_found_first(hub, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(ModelError, match=r"needs 0.05 GB .* AGENTKIT_CACHE"):
        embedded.prepare()
    assert hub.starts == []


def test_an_unusable_cache_folder(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("AGENTKIT_CACHE", str(tmp_path / "file"))
    with pytest.raises(ModelError, match="Could not store the model"):
        embedded.prepare()


def test_a_hub_that_does_not_answer(hub, monkeypatch):
    monkeypatch.setattr(hub, "respond", lambda sent: setattr(sent, "close_connection", True))
    assert embedded.download_size() is None
    with pytest.raises(ModelError, match="Check the connection") as caught:
        embedded.prepare()
    assert caught.value.kind == "unreachable"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("example/absent", "was not found"),
        ("example/a--b", "not a repository name"),
        (f"{REPOSITORY}:absent.gguf", "no such file"),
        ("models/absent.gguf", "neither a file nor"),
        ("../..", "neither a file nor"),
        ("x" * 5000, "neither a file nor"),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_source(monkeypatch, source, message):
    monkeypatch.setenv("AGENTKIT_EMBEDDED_MODEL", source)
    assert (embedded.is_ready(), embedded.download_size()) == (False, None)
    with pytest.raises(InputError, match=message):
        embedded.prepare()


@pytest.mark.parametrize(("suffix", "chosen"), [("", "a-Q8_0.gguf"), (":a-f16.gguf", "a-f16.gguf")])
def test_choice_among_gguf_files(hub, monkeypatch, suffix, chosen):
    names = ("a-f16.gguf", "a-Q4_K_M.gguf", "a-Q8_0.gguf", "mmproj-Q8_0.gguf")
    hub.files = {name: name.encode() for name in names}
    monkeypatch.setenv("AGENTKIT_EMBEDDED_MODEL", REPOSITORY + suffix)
    embedded.prepare()
    assert sources.model_file().read_text() == chosen


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("config.json", json.dumps(CONFIG | {"model_type": "gpt2"}).encode(), "is gpt2"),
        ("config.json", json.dumps(CONFIG | {"rope_scaling": {"factor": 8}}).encode(), "RoPE"),
        ("tokenizer.json", b'{"pre_tokenizer": null, "model": {"type": "Unigram"}}', "tokenizer"),
        ("tokenizer_config.json", b"{}", "bos_token"),
        ("model.safetensors", safetensors(tiny_weights(), "I32"), "stored as I32"),
        ("model.safetensors", b"not weights at all", "safetensors format"),
    ],
    ids=range(6),
)
def test_what_cannot_be_converted_is_refused_before_the_download(hub, name, content, reason):
    hub.files[name] = content
    with pytest.raises(InputError, match=f"cannot be converted.*{reason}"):
        embedded.prepare()
    assert hub.starts == []


def test_the_first_download_is_not_on_a_runs_clock(hub, server, monkeypatch):
    def model_on_disk(cancellation):
        assert embedded.is_ready(), "The download was left to the request."
        return embedded.Endpoint(server.base_url, "key", "stand-in", 8192)

    monkeypatch.setattr(embedded, "endpoint", model_on_disk)
    *_, finished = agentkit.stream("calculator", "What is 6 * 7?")
    assert finished.run.answer == "42"
