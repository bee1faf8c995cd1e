import json
import random

import pytest

import agentkit
from agentkit.errors import InputError
from agentkit.markup import run_json
from agentkit.store import runs
from tests.runs.samples import FORMAT_1, as_file, entry, hostile_entry, store


def test_the_first_format_imports_and_exports_whole():
    [run_id] = agentkit.import_runs(FORMAT_1).added
    run, [listed] = agentkit.get_run(run_id[:8]), agentkit.list_runs("CAFÉ")
    assert (run.answer, run.inventions[0].text, listed.rating) == ("2518731", "25000011", 4)
    assert json.loads(agentkit.export_runs(run_id)) == json.loads(FORMAT_1.read_bytes())


def test_many_runs_travel_to_another_store(monkeypatch, tmp_path):
    ids = store(entry(), hostile_entry(), entry(note="", rating=None))
    exported = agentkit.export_runs(ids)
    monkeypatch.setenv("AGENTKIT_HOME", str(tmp_path / "other"))
    assert agentkit.import_runs(exported.encode()).added == ids
    assert agentkit.export_runs(ids) == exported
    assert agentkit.import_runs(exported.encode()).already_stored == ids


@pytest.mark.parametrize(
    "write",
    [
        lambda a, b: f"{json.dumps(a)}\r\n\r\n{json.dumps(b)}\r\n",
        lambda a, b: "\ufeff" + json.dumps([a, b], indent=2, ensure_ascii=False),
        lambda a, b: (as_file(a) + as_file(b, a)).decode(),
    ],
)
def test_lines_lists_and_joined_files_are_read(write):
    a, b = entry(), entry()
    assert agentkit.import_runs(write(a, b).encode()).added == [a["id"], b["id"]]


def test_a_stored_run_is_never_replaced():
    first = entry(note="mine", rating=None)
    store(first, author="editor@example.com")
    with pytest.raises(InputError, match="A different run"):
        store(entry(), first | {"answer": "7"}, author="editor@example.com")
    returned = as_file(first | {"note": "theirs", "rating": 1})
    result = agentkit.import_runs(returned, author="reviewer@example.com")
    [kept] = agentkit.list_runs()
    assert (kept.author, kept.note, kept.rating) == ("editor@example.com", "mine", None)
    assert result.notes_not_taken == [kept.id]
    agentkit.import_runs(returned, author="editor@example.com")
    assert (runs.summary(kept.id).note, runs.summary(kept.id).rating) == ("mine", 1)


def with_step(**changes):
    run = entry()
    run["steps"][0] |= changes
    return run


def finding(**changes):
    return [{"kind": "loop", "cause": "", "cure": ""} | changes]


REFUSED = [
    (entry(outcome="running"), "only a run that has ended"),
    (entry(format=2, colour="red"), "format 2.*Upgrade"),
    (entry(preset={"format": 2}), "format 2.*Upgrade"),
    (entry(preset={"api_key": "x"}), "unknown key"),
    (entry(preset={}), "preset has no prefix"),
    (entry(format="1"), "not the number 1"),
    (entry(id="../x"), "id"),
    (entry(note="x" * 10_001), "A note has at most"),
    (entry(rating=9), "rating"),
    (entry(seconds=float("nan")), "a time, count or position"),
    (entry(started_at="0001-01-01T00:00:00+14:00"), "year 1"),
    (entry(parent={"run_id": "<b>", "step": 0}), "parent"),
    (entry(question="\ud800"), "surrogate"),
    ({"question": "Why?"}, "not a whole run"),
    (with_step(index=7), "index of step 1"),
    (with_step(cut_at=-3), "position"),
    (with_step(usage={"input_tokens": 10**30}), "count"),
    (with_step(findings=finding(span=[9, 2])), "span"),
    (with_step(findings=finding(change=json.loads('{"a":' * 30 + "1" + "}" * 30))), "nested"),
    (with_step(notes=[0] * 20_001), "more than 20,000"),
]


@pytest.mark.parametrize(("bad", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_one_bad_run_refuses_the_file(bad, message):
    with pytest.raises(InputError, match=message):
        store(entry(), bad)
    assert agentkit.list_runs() == []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b" \n", "holds no runs"),
        (b'{"format": 2, "traces": []}', "format 2.*Upgrade"),
        (b'{"runs": [\n{]', "line 2, column 2"),
        (b"[" * 100_000, "nested"),
        (b"9" * 5000, "too long"),
        ("[]".encode("utf-16"), "UTF-8"),
    ],
    ids=range(6),
)
def test_what_is_no_export_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        agentkit.import_runs(data)


@pytest.mark.parametrize(("limit", "value"), [("MAX_RUNS", 1), ("MAX_BYTES", 15_000)])
def test_export_writes_no_file_too_large_to_import(monkeypatch, limit, value):
    ids = store(entry(), entry())
    data = agentkit.export_runs(ids).encode()
    monkeypatch.setattr(run_json, limit, value)
    with pytest.raises(InputError, match="too large"):
        agentkit.import_runs(data)
    with pytest.raises(InputError, match="too large"):
        agentkit.export_runs(ids)


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def test_a_file_edited_anywhere_is_refused_or_drawn():
    chance, [other], drawn = random.Random(4), store(entry()), 0
    values = [None, "", "x", -1, 0, 10**6, 10**30, 1e308, True, [], {}, [0, 10**12], "fabricated"]
    for _ in range(200):
        run = entry()
        holder, key = chance.choice(list(places(run)))
        holder[key] = chance.choice(values)
        try:
            [run_id] = store(run)
        except InputError:
            continue
        drawn += 1
        assert run_id[:12] in agentkit.export_runs([run_id, other], "html")
        assert run_id[:12] in agentkit.export_runs(run_id, "markdown")
    assert drawn > 20
