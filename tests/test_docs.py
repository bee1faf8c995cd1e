"""The docs' examples run, and their links lead somewhere."""

import os
import re
import subprocess
import sys

import pytest

from agentkit.models import resolve
from agentkit.models.compatible import CompatibleModel
from agentkit.models.connections import openai_connection
from tests.support.app import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(doc, language):
    return re.findall(rf"^```{language}\n(.*?)^```", doc.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("doc", [p for p in PAGES if examples(p, "python")], ids=lambda p: p.name)
def test_python_examples(doc, server, monkeypatch):
    scripted = CompatibleModel(openai_connection(), "stand-in", None)
    monkeypatch.setattr(f"{resolve.__package__}.local.EmbeddedModel", lambda: scripted)
    monkeypatch.setattr("agentkit.models.embedded.prepare", lambda *_, **__: None)
    names = {"__name__": "__main__"}
    for example in examples(doc, "python"):
        exec(compile(example, str(doc), "exec"), names)
    assert len(names) > 2


def test_the_command_line_examples(server):
    (commands,) = examples(ROOT / "docs/cli-and-api.md", "sh")
    commands = commands.replace("agentkit run ", "agentkit run --model openai:stand-in ")
    script = f'agentkit() {{ "{sys.executable}" -m agentkit "$@"; }}\n{commands}'
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True, env=os.environ)
    assert done.returncode == 0, done.stderr
    for expected in ("French", "the calculator says 2518731", "partial-stop-leak"):
        assert expected in done.stdout


@pytest.mark.parametrize("doc", PAGES, ids=lambda p: p.name)
def test_links_lead_somewhere(doc):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", doc.read_text())
    assert [target for target in targets if not (doc.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [doc.name for doc in PAGES[1:] if f"docs/{doc.name}" not in readme] == []
