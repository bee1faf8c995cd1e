import getpass
import json
import subprocess
import sys
from pathlib import Path

import pytest
from langchain_core.load import dumpd
from langchain_core.prompts import PromptTemplate

from agentkit.presets import links, plain_yaml
from agentkit.presets.schema import Preset
from tests.support.app import agentkit
from tests.support.in_process import command
from tests.support.search_services import Service

TEMPLATE = "Be brief. Tools:\n\n{tools}\n\nUse [{tool_names}].\n\nQ: {input}\nT:{agent_scratchpad}"
PRESET = "prefix: |\n  Be brief 🦜\n  and kind.\nsuffix: '{input}{agent_scratchpad}'\n"
LINK = links.to_url(Preset(name="linked"))


def presets(*arguments, **options):
    return command("presets", *arguments, **options)


def as_json(*arguments):
    return json.loads(presets(*arguments, "--json").stdout)


def bring(text, *arguments, name="brief", **options):
    return presets("import", "-", "--name", name, *arguments, stdin=text.encode(), **options)


def test_versions_labels_and_the_archive():
    assert bring("prefix: Be brief.").stdout == "Saved as brief@1\n"
    assert bring("prefix: Be brief.").stdout == "Saved as brief@1\n"
    assert bring("prefix: Be kind.", "--note", "Softer").stdout == "Saved as brief@2\n"
    assert "Be [-brief-]{+kind+}." in presets("diff", "brief@1", "brief").stdout
    assert [change["field"] for change in as_json("diff", "brief@1", "brief")] == ["prefix"]
    presets("label", "brief@1", "production")
    assert as_json("show", "brief@production")["prefix"] == "Be brief."
    presets("label", "brief", "production")
    assert presets("restore", "brief@1").stdout == "Restored brief@1 as brief@3\n"
    assert presets("diff", "brief@1", "brief").stdout == "No difference.\n"
    history = as_json("history", "brief")
    assert [v["note"] for v in history["versions"]] == ["Restored from 1", "Softer", ""]
    assert [(m["before"], m["after"]) for m in history["moves"]] == [(1, 2), (None, 1)]
    assert history["moves"][0]["author"] == getpass.getuser()
    assert "production  Softer" in presets("history", "brief").stdout
    assert "production=2" in presets("list", "BRIEF").stdout

    presets("archive", "brief")
    assert "brief" not in [entry["name"] for entry in as_json("list")]
    assert [entry["version"] for entry in as_json("list", "--archived")] == [3]
    assert "prefix: Be kind." in presets("show", "brief@production").stdout
    presets("archive", "brief", "--undo")
    presets("label", "brief", "production", "--remove")
    assert as_json("list", "brief")[0]["labels"] == {}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("import", "FILE or --langsmith"),
        ("import absent.yaml", "cannot be read"),
        ("import .", "cannot be read"),
        ("export react absent", "No preset is called"),
        ("export react pirate --script", "one preset"),
        ("link react --url localhost", "no address"),
        ("history react", "Save it first"),
        ("label brief@9 production", "no version"),
        ("label brief 7", "cannot be a label"),
        ("restore brief", "which version"),
        ("archive brief@1", "all its versions"),
    ],
)
def test_a_mistake_is_explained(arguments, message):
    bring(PRESET)
    done = presets(*arguments.split(), code=2)
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.yaml", PRESET),
        ("a.txt", PRESET),
        ("a.txt", TEMPLATE),
        ("a.txt", f"{LINK[:70]}\n{LINK[70:]}\n"),
        ("a.json", json.dumps(dumpd(PromptTemplate.from_template(TEMPLATE)), indent=1)),
        ("a.yaml", "_type: prompt\ntemplate: |-\n  " + TEMPLATE.replace("\n", "\n  ")),
    ],
)
def test_a_file_from_windows_gives_the_same_preset(file, text):
    for data in (text, "\ufeff" + text.replace("\n", "\r\n")):
        Path(file).write_bytes(data.encode())
        assert [saved["number"] for saved in as_json("import", file)] == [1]


REFUSED = {
    "unknown key": (PRESET + "base_url: http://localhost\n", "base_url"),
    "unknown sampling key": (PRESET + "sampling: {api_key: x}\n", "api_key"),
    "stray template key": (PRESET + "template: '{input}'\n", "template"),
    "mistyped key": ("sufix: Q {input}{agent_scratchpad}", "sufix"),
    "capital key": ("Prefix: A\nSuffix: Q {input}{agent_scratchpad}", "Prefix"),
    "missing quotes": ("# Mine\nsuffix: Q: {input}{agent_scratchpad}", "not valid YAML"),
    "title above": ("My preset\n\n" + PRESET, "My preset"),
    "tabs": (PRESET.replace("  ", "\t"), "not valid YAML"),
    "cut-off JSON": ('{"suffix": "{input}{agent_scratchpad}', "not valid YAML"),
    "newer format": ("format: 2\n" + PRESET, "Upgrade"),
    "newer link": (LINK.replace("=p1", "=p2"), "Upgrade"),
    "cut-off link": (LINK[:-9], "cut off"),
    "long link": (LINK + "A" * links.MAX_TOKEN_CHARS, "too large"),
    "large file": ("about: " + "a" * plain_yaml.MAX_BYTES, "over the limit"),
    "deep nesting": ("tools: " + "[" * 100_000, "nesting"),
    "second is broken": (f"name: a\n{PRESET}---\nname: b\nmax_steps: 0", "preset 2"),
    "second has a bad name": ("name: a\n---\nname: b@1", "cannot be saved as"),
    "no name": (PRESET, "--name"),
    "prose": ("Dear team, here is my prompt.", "not a preset"),
    "empty": ("", "empty"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_changes_nothing(case):
    text, message = REFUSED[case]
    before = as_json("list")
    assert message in presets("import", "-", stdin=text.encode(), code=2).stderr
    assert as_json("list") == before


def test_names_come_from_the_file_where_presets_have_none():
    Path("crew.yaml").write_text("name: cook\n---\nabout: Second\n")
    assert [saved["name"] for saved in as_json("import", "crew.yaml")] == ["cook", "crew-2"]
    assert "2 presets" in presets("import", "crew.yaml", "--name", "one", code=2).stderr


def test_a_template_that_looks_like_yaml_can_be_forced():
    bring(f"system: {TEMPLATE}", code=2)
    assert "no tools" in bring(f"system: {TEMPLATE}", "--template").stderr
    assert command("prompt", "brief", "Hi").stdout.startswith("system: Be brief.")


def test_a_templates_final_newline_is_kept_and_pointed_out():
    assert bring(TEMPLATE, "--base", "react").stderr == ""
    assert "newline" in bring(f"{TEMPLATE}\n", "--base", "react").stderr
    assert command("prompt", "brief", "Hi").stdout.endswith("T:\n")


def test_a_langsmith_prompt(monkeypatch):
    manifest = dumpd(PromptTemplate.from_template(TEMPLATE))
    with Service() as service:
        commit = {"commit_hash": "a", "manifest": manifest, "examples": []}
        service.answer = lambda exchange: exchange.reply(commit)
        monkeypatch.setenv("LANGSMITH_ENDPOINT", service.url)
        monkeypatch.setenv("LANGSMITH_API_KEY", "stand-in")
        presets("import", "--langsmith", "team/short", "--base", "react")
    assert command("prompt", "short", "Hi").stdout.endswith("Use [Calculator].\n\nQ: Hi\nT:")


def test_text_cannot_steer_the_terminal():
    bring('about: "\\e[2J[bold]"')
    for arguments in (["list"], ["show", "brief"], ["diff", "react", "brief"]):
        assert "\x1b" not in presets(*arguments).stdout


def test_export_is_utf_8_whatever_the_locale():
    bring(PRESET)
    assert "🦜" in agentkit("presets", "export", "brief", PYTHONIOENCODING="cp1252").stdout


def test_listing_loads_nothing_heavy():
    arguments = [sys.executable, "-X", "importtime", "-m", "agentkit", "presets", "list"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert "pirate" in done.stdout
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert not loaded & {"langchain_core", "streamlit", "sqlalchemy", "openai", "numpy"}
