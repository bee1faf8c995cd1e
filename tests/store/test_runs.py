from datetime import UTC, date, datetime, timedelta

import pytest
from sqlalchemy import func, select

from agentkit.agent.records import Parent
from agentkit.errors import InputError
from agentkit.models.calls import ModelCall, Usage
from agentkit.store import database, packing, prices, runs, tables
from tests.store.samples import AWKWARD, run, step

NOON = datetime(2026, 3, 10, 12).astimezone(UTC)


def found(*words, **filters):
    return [summary.question for summary in runs.search(*words, **filters).items]


def test_any_text_survives(backend):
    text = AWKWARD + "half a pair \ud83d"
    original = run(text, name=AWKWARD, answer=text, steps=[step(0, completion=text)])
    runs.save(original, author=AWKWARD)
    runs.note(original.id, text)
    assert runs.get(original.id) == original
    summary = runs.summary(original.id)
    assert (summary.question, summary.note, summary.author) == (text, text, AWKWARD)
    assert found("nul \0 % 🦜", preset=AWKWARD) == [text]


def test_filters_pages_and_choices(backend):
    runs.save_many(
        [
            run("Größe of Paris", started_at=NOON, finding="loop"),
            run("100% of Rome", "plain", "openai:x", started_at=NOON + timedelta(days=1)),
            run("Oslo", outcome="error", started_at=NOON + timedelta(days=2), finding="loop"),
        ]
    )
    assert found() == ["Oslo", "100% of Rome", "Größe of Paris"]
    assert found("PARIS grösse") == found("ari") == ["Größe of Paris"]
    assert found("%") == found(preset="plain") == found(model="openai:x") == ["100% of Rome"]
    assert found("paris rome") == found('"x" OR *') == found(finding="other") == []
    assert found(finding="loop") == ["Oslo", "Größe of Paris"]
    assert found("pirate", finding="loop", outcome="error") == ["Oslo"]
    assert found(since=date(2026, 3, 11), until=date(2026, 3, 11)) == ["100% of Rome"]
    assert found(until=NOON) == ["Größe of Paris"]
    assert [runs.search(size=2, page=n).more for n in (0, 1)] == [True, False]
    assert found(size=2, page=1) == ["Größe of Paris"]
    assert runs.choices() == runs.Choices(
        ["pirate", "plain"], ["embedded", "openai:x"], ["answered", "error"], ["loop"]
    )


def test_a_common_word_is_found_newest_first(backend):
    runs.save_many(run(f"same {n}", started_at=NOON - timedelta(seconds=n)) for n in range(600))
    assert found("same", size=2) == ["same 0", "same 1"]


def test_saving_again_keeps_what_people_added(backend):
    original = run(finding="loop")
    runs.save(original, author="editor@example.com")
    runs.note(original.id, "Worth keeping")
    runs.rate(original.id, 4)
    original.steps[0].findings, original.answer = [], "five"
    runs.save(original)
    [summary] = runs.search("keeping five").items
    assert (summary.author, summary.rating, summary.findings) == ("editor@example.com", 4, ())
    assert found(finding="loop") == []
    runs.note(original.id, "")
    assert found("keeping") == []
    with pytest.raises(InputError, match="1 to 5"):
        runs.rate(original.id, 9)


def test_prefixes_children_and_deleting(backend):
    parent = run(id="ab" + "0" * 30, finding="loop")
    child = run("child", id="ab" + "1" * 30, parent=Parent(run_id=parent.id, step=1))
    runs.save_many([parent, child], author="editor@example.com")
    assert [summary.parent for summary in runs.children("AB0")] == [child.parent]
    with pytest.raises(InputError, match="More than one"):
        runs.get("ab")
    for stranger in ("reviewer@example.com", None):
        with pytest.raises(InputError, match="only its author"):
            runs.delete(parent.id, stranger)
    runs.delete(parent.id, "editor@example.com")
    assert (runs.get("ab"), found("what"), runs.choices().findings) == (child, [], [])
    with database.reading() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.run_bodies)) == 1
    for unknown in ("ab0", "%", ""):
        with pytest.raises(InputError, match="No run has"):
            runs.get(unknown)


def test_an_experiments_runs_share_its_transaction_and_stay_out_of_the_list(backend):
    with pytest.raises(ZeroDivisionError), database.writing() as connection:
        runs.save_many([run("lost")], connection, experiment_id="e1")
        raise ZeroDivisionError
    kept = run("kept")
    with database.writing() as connection:
        runs.save_many([kept], connection, experiment_id="e1")
    kept.steps[0] = step(0, "loop")
    runs.save(kept)
    assert found() == found("kept") == found(finding="loop") == []
    assert found(experiment_id="e1") == found("kept", experiment_id="e1", finding="loop")
    assert found(experiment_id="e1") == ["kept"]


def test_a_long_run_with_a_huge_result_is_stored_small(backend):
    lines = [f"Thought: step {n} of {n * 7919}\n" * 20 for n in range(100)]
    steps = [step(n, prompt="".join(lines[:n]), request="".join(lines[:n])) for n in range(100)]
    steps[-1].observation = "x" * 10_000_000
    original = run(steps=steps)
    runs.save(original)
    assert runs.get(original.id) == original
    assert len(packing.pack(original)) < 50_000


def test_a_users_price_holds_for_earlier_runs(backend):
    nested = [ModelCall(prompt="", usage=Usage(input_tokens=50, estimated=True))]
    original = run(model="lab:llama", steps=[step(0, inherited=True), step(1, nested=nested)])
    runs.save(original)
    assert runs.summary(original.id).cost is None
    prices.set_price("lab:llama", prices.Price(input=2, output=10))
    summary = runs.summary(original.id)
    assert summary.usage == original.usage
    assert summary.cost == prices.run_cost(original) == pytest.approx(400 / 1e6)
    prices.set_price("lab:llama", None)
    assert prices.run_cost(original) is None


def test_listed_prices(home):
    assert prices.run_cost(run()) == 0
    assert prices.run_cost(run(model="openai:gpt-4o-mini")) == pytest.approx(42 / 1e6)
    for model in ("openai:stand-in", "my-openai:gpt-4o", "ollama:llama3", "gpt-4o", "openai:"):
        assert prices.run_cost(run(model=model)) is None, model
    with pytest.raises(InputError, match="zero or more"):
        prices.set_price("lab:llama", prices.Price(float("nan"), 1))
    assert runs.search().items == []
    assert not home.exists()


def test_no_user_replaces_anothers_note_or_rating(backend):
    original = run()
    runs.save(original, "editor@example.com")
    runs.note(original.id, "Mine", "editor@example.com")
    for change, value in ((runs.note, "Theirs"), (runs.rate, 1)):
        with pytest.raises(InputError, match="belongs to editor"):
            change(original.id, value, "reviewer@example.com")
    assert (runs.summary(original.id).note, runs.summary(original.id).rating) == ("Mine", None)


def test_the_widest_dates_hold_every_run(backend):
    runs.save(run())
    assert len(found(since=date.min, until=date.max)) == 1


def test_a_rare_word_made_of_common_pieces_is_found(backend):
    runs.save_many(
        [run("Is 1,000,000 large?"), *(run(f"What is 1,000, or {n}?") for n in range(600))]
    )
    assert found("1,000,000") == found("LARGE 1,000,000 is") == ["Is 1,000,000 large?"]
    assert len(found("1,000")) == 50
