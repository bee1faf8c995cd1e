import json

from agentkit.models.connections import openai_connection
from agentkit.models.keys import save_key
from tests.support.app import agentkit
from tests.support.document_services import OpenAIEmbeddings
from tests.support.model_server import ModelServer

KEY = "sk-piped-in-secret"


def test_a_connection_is_added_tested_and_removed(server, home):
    with ModelServer(key=KEY) as team:
        adding = "connections", "add", "team", team.base_url, "--completion", "--with-key"
        assert agentkit(*adding).returncode == 2
        assert agentkit(*adding, stdin=f"{KEY}\r\n".encode()).returncode == 0
        assert agentkit("connections", "test", "team").stdout == "team:stand-in\n"
    listed = agentkit("connections", "list", "--json").stdout
    expected = {"name": "team", "base_url": team.base_url, "kind": "completion", "has_key": True}
    assert json.loads(listed)[1] == expected
    assert agentkit("connections", "remove", "team").returncode == 0
    assert KEY not in (home / "keys.json").read_text()
    assert agentkit("connections", "test", "team").returncode == 2


def test_a_collection_is_indexed_with_the_key_of_the_openai_connection(monkeypatch, tmp_path):
    (tmp_path / "owls.txt").write_text("Owls hunt at night.")
    adding = "documents", "add", "zoo", "owls.txt", "--embeddings", "openai"
    with OpenAIEmbeddings().installed(monkeypatch) as openai, OpenAIEmbeddings() as other:
        monkeypatch.delenv("OPENAI_API_KEY")
        save_key(openai_connection().key_name, openai.key)
        assert "need a key" in agentkit(*adding, OPENAI_BASE_URL=f"{other.url}/v1").stderr
        assert not other.requests
        assert agentkit(*adding).returncode == 0
    assert "cannot be read" in agentkit("documents", "add", "zoo", "missing.txt").stderr
    assert json.loads(agentkit("documents", "list", "--json").stdout)[1]["sources"] == ["owls.txt"]
    assert agentkit("documents", "delete", "zoo").returncode == 0
    assert "zoo" not in agentkit("documents", "list").stdout
