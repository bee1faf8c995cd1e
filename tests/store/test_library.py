import pytest

from agentkit import paths
from agentkit.errors import InputError
from agentkit.presets.schema import Preset
from agentkit.store import catalogue, drafts, labels, library, versions
from tests.store.samples import AWKWARD

EDITOR, REVIEWER = "editor@example.com", "reviewer@example.com"


@pytest.fixture(autouse=True)
def team(tmp_path, monkeypatch):
    """A team's folder, and a shipped folder with one preset."""
    for folder, name in (("app/prompts", "pirate"), ("team", "Support")):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / f"{name}.yaml").write_text(f"prefix: {folder}\nabout: For {name}s")
    monkeypatch.setattr(paths, "app_folder", lambda: tmp_path / "app")
    monkeypatch.setenv("AGENTKIT_PROMPTS", str(tmp_path / "team"))
    return tmp_path / "team"


def save(name, prefix="Saved", base="latest", **details):
    return versions.save(Preset(name=name, prefix=prefix), base=base, **details)


def listed(*words, **options):
    return [entry.reference for entry in catalogue.search(*words, **options).items]


def test_files_resolve_without_a_database(team, home):
    assert library.resolve("pirate").prefix == "app/prompts"
    assert library.resolve("Support") == library.resolve("team/Support.yaml")
    assert listed() == ["shipped:pirate", "team:Support"]
    with pytest.raises(InputError, match="Did you mean Support"):
        library.resolve("suport")
    with pytest.raises(InputError, match="has no versions"):
        library.resolve("pirate@3")
    assert not home.exists()


def test_a_browser_cannot_name_a_path(team, tmp_path):
    (tmp_path / "private.yaml").write_text("prefix: Private")
    for reference in ("private.yaml", str(tmp_path / "private.yaml"), "team:../private", "\0"):
        with pytest.raises(InputError, match="No preset is called"):
            library.resolve_name(reference)


def test_which_preset_a_name_means(backend, tmp_path):
    saved = save("pirate")
    assert library.resolve("pirate") == saved.preset
    assert library.resolve_version("pirate") == saved
    assert library.resolve("shipped:pirate").prefix == "app/prompts"
    versions.archive("pirate")
    assert library.resolve_version("pirate") is None
    assert library.resolve("pirate@1") == library.resolve("library:pirate") == saved.preset
    assert listed(archived=True) == ["library:pirate"]
    save("Support")
    with pytest.raises(InputError, match="library:Support or team:Support"):
        library.resolve("Support")
    (tmp_path / "pirate").write_text("prefix: Here")
    with pytest.raises(InputError, match=r"\./pirate or shipped:pirate"):
        library.resolve("pirate")


def test_a_stale_save_is_a_conflict_and_neither_edit_is_lost(backend):
    first = save("pirate", AWKWARD, base=None)
    theirs = save("pirate", "Theirs", base=1, author=REVIEWER, note=AWKWARD)
    for stale in (1, None):
        with pytest.raises(versions.ConflictError, match=REVIEWER) as raised:
            save("pirate", "Mine", base=stale)
    assert (raised.value.theirs, raised.value.mine.prefix) == (theirs, "Mine")
    mine = save("pirate", "Mine", base=theirs.number)
    assert save("pirate", "Mine", base=3) == mine
    restored = versions.restore("pirate", 1)
    assert versions.history("pirate").items == [restored, mine, theirs, first]
    assert restored.preset == first.preset == versions.by_id(first.id).preset
    assert versions.duplicate(first.preset, "parrot").reference == "parrot@1"
    with pytest.raises(versions.ConflictError):
        versions.duplicate(mine.preset, "parrot")


def test_labels_move_and_say_who_moved_them(backend):
    save("pirate", "One"), save("pirate", "Two")
    labels.move("pirate", "production", 1, author=EDITOR)
    assert library.resolve("pirate@production").prefix == "One"
    labels.move("pirate", "production", 2, author=REVIEWER)
    assert library.resolve("pirate@production") == library.resolve("pirate@latest")
    assert catalogue.search(source="library").items[0].labels == {"production": 2}
    for wrong in ("pirate@staging", "pirate@9", "pirate@", "pirate@" + "9" * 30):
        with pytest.raises(InputError, match="its labels are production"):
            library.resolve(wrong)
    for label, number in (("3", 1), ("latest", 1), ("staging", 9), ("staging", None)):
        with pytest.raises(InputError):
            labels.move("pirate", label, number)
    labels.move("pirate", "production", None)
    moves = [(move.before, move.after, move.author) for move in labels.moves("pirate")]
    assert moves == [(2, None, None), (1, 2, REVIEWER), (None, 1, EDITOR)]
    assert labels.current("pirate") == {}


def test_an_import_is_all_or_nothing(backend):
    def breaking(connection, version, append=versions.append):
        if version.name == "b":
            raise OSError
        append(connection, version)

    batch = [Preset(name="b"), Preset(name="a")]
    for bad in ("", "a@1", "a/b", "team:a", "a.yaml"):
        with pytest.raises(InputError, match="name"):
            versions.import_presets([*batch, Preset(name=bad)])
    with pytest.MonkeyPatch.context() as patch, pytest.raises(OSError):
        patch.setattr(versions, "append", breaking)
        versions.import_presets(batch)
    assert versions.saved_names() == []
    for _ in range(2):
        assert [v.reference for v in versions.import_presets(batch)] == ["b@1", "a@1"]


def test_one_list_in_order_that_a_broken_file_does_not_hide(backend, team):
    (team / "broken.yml").write_text("prefx: x")
    for name in ("zebra", "Éclair", "Alpha", "pirate"):
        save(name)
    everything = ["library:Alpha", "team:broken", "library:pirate", "shipped:pirate"]
    everything += ["team:Support", "library:zebra", "library:Éclair"]
    assert listed() == everything
    assert [r for page in range(4) for r in listed(page=page, size=2)] == everything
    assert "Did you mean prefix" in catalogue.search("broken").items[0].problem
    assert listed("for SUPPORTS") == ["team:Support"]
    assert listed("éCL") == ["library:Éclair"]
    (team / "Support.yaml").write_text("prefix: Edited")
    assert library.resolve("Support").prefix == "Edited"


def test_a_missing_team_folder_is_reported_in_the_list(monkeypatch):
    monkeypatch.setenv("AGENTKIT_PROMPTS", "absent")
    problem, shipped = catalogue.search().items
    assert "cannot be read" in problem.problem
    assert shipped.name == "pirate"


def test_drafts_are_private_and_need_not_be_valid(backend):
    content = {"prefix": "{unclosed " + AWKWARD, "max_steps": -1}
    drafts.save(EDITOR, "playground", {})
    drafts.save(EDITOR, "playground", content)
    drafts.discard(REVIEWER, "playground")
    assert drafts.load(EDITOR, "playground") == content
    assert drafts.load(REVIEWER, "playground") is drafts.load(None, "playground") is None
    assert (list(drafts.saved(EDITOR)), drafts.saved(REVIEWER)) == (["playground"], {})
    drafts.discard(EDITOR, "playground")
    assert drafts.load(EDITOR, "playground") is None
