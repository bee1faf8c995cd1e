"""Every test gets an empty data folder and none of the machine's keys."""

import os

import pytest

from tests.support.model_server import ModelServer

_SETTINGS = ("AGENTKIT_", "OPENAI_", "LANGSMITH_", "LANGCHAIN_", "OTEL_", "WANDB_")
_KEPT = ("AGENTKIT_CACHE", "AGENTKIT_EMBEDDED_THREADS")


@pytest.fixture(scope="session", autouse=True)
def _clean_environment():
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if (name.startswith(_SETTINGS) or name.endswith("_API_KEY")) and name not in _KEPT:
                patch.delenv(name)
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    monkeypatch.setenv("AGENTKIT_HOME", str(folder))
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def server(monkeypatch):
    """The scripted model server, which any `openai:NAME` model reaches."""
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.base_url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-stand-in-secret")
        yield server
