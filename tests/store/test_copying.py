import subprocess
import sys
from contextlib import contextmanager

import pytest

from agentkit.api import experiments
from agentkit.errors import InputError
from agentkit.presets.schema import Preset
from agentkit.store import database, drafts, experiment_tables, labels, library, runs, versions
from agentkit.store.copying import Copied, copy
from tests.store.samples import AWKWARD, run
from tests.support.agents import preset

EDITOR = "editor@example.com"


@pytest.fixture(params=["sqlite", "postgresql"])
def target(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/team.db"
    return request.getfixturevalue("postgres").new_database()


@contextmanager
def on(url):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AGENTKIT_DATABASE_URL", url)
        yield


def save(prefix, name="captain"):
    return versions.save(Preset(name=name, prefix=prefix), base="latest")


def test_a_copy_is_whole_and_can_be_repeated(target):
    first, original = save(AWKWARD), run(AWKWARD, finding="loop")
    labels.move("captain", "production", 1)
    runs.save(original)
    runs.note(original.id, "Worth keeping")
    drafts.save(None, "playground", {})
    assert copy(target, author=EDITOR) == Copied(versions=1, runs=1)
    assert copy(target) == Copied()
    save("Second")
    with on(target):
        assert copy() == Copied(versions=1)
        assert library.resolve("captain@production") == versions.by_id(first.id).preset
        assert (versions.get("captain").number, len(labels.moves("captain"))) == (2, 1)
        assert runs.get(original.id) == original
        assert runs.search("keeping", finding="loop").items[0].author == EDITOR
        assert drafts.saved(None) == {}
        runs.save(run())


def test_other_peoples_versions_and_labels_stay_as_they_are(target):
    with on(target):
        save("Theirs")
        labels.move("captain", "production", 1)
    save("Mine")
    labels.move("captain", "production", 1)
    assert copy(target) == Copied(versions=1, renamed={"captain": "captain-2"})
    assert copy(target) == Copied()
    save("Mine again")
    assert copy(target).renamed == {"captain": "captain-2"}
    with on(target):
        references = ("captain", "captain@production", "captain-2", "captain-2@production")
        prefixes = [library.resolve(reference).prefix for reference in references]
    assert prefixes == ["Theirs", "Theirs", "Mine again", "Mine"]


def test_an_experiment_comes_with_its_runs(target):
    header = {column.name: 0 for column in experiment_tables.experiments.c if not column.nullable}
    header |= dict.fromkeys(("name", "message", "pace", "plan"), "{}")
    header |= {"id": "e1", "status": "done", "created_at": run().started_at}
    row = {"experiment_id": "e1", "row": 0, "question": AWKWARD, "expected": "4", "variables": "{}"}
    with database.writing() as connection:
        connection.execute(experiment_tables.experiments.insert(), header)
        connection.execute(experiment_tables.rows.insert(), row)
        runs.save_many([run()], connection, experiment_id="e1")
    assert copy(target) == Copied(runs=1, experiments=1)
    assert copy(target) == Copied()
    with on(target), database.reading() as connection:
        assert connection.execute(experiment_tables.rows.select()).one()._asdict() == row
        assert len(runs.search(experiment_id="e1").items) == 1


HOLD_AN_EXPERIMENT = """
import sys
from agentkit.store.experiment_holds import holding
with holding(sys.argv[1], "{}"):
    print("held", flush=True)
    sys.stdin.read()
"""


def test_an_experiment_waits_while_it_runs_and_can_be_resumed_there_once_killed(target, server):
    plan = experiments.Plan.of(variants=experiments.cross([preset()]))
    dataset = experiments.load_dataset("arithmetic").part(rows=4)
    experiments.run(plan, dataset, experiments.Pace(concurrency=1, token_budget=1))
    part = experiments.find(plan, dataset)
    assert 0 < part.done < 4
    command = [sys.executable, "-c", HOLD_AN_EXPERIMENT, part.id]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"held\n"
        early = copy(target)
        holder.kill()
    assert (early.runs, early.experiments) == (0, 0)
    assert "still running" in early.left[part.id]
    assert copy(target) == Copied(runs=part.done, experiments=1)

    experiments.resume(part.id, experiments.Pace()).wait()
    late = copy(target)
    assert (late.runs, "more runs here" in late.left[part.id]) == (0, True)
    with on(target):
        assert experiments.get(part.id).status == "interrupted"
        experiments.resume(part.id).wait()
        assert experiments.get(part.id).done == len(runs.search(experiment_id=part.id).items) == 4


def test_runs_of_one_moment_are_copied_across_batches(target):
    moment = run().started_at
    runs.save_many(run(started_at=moment) for _ in range(450))
    assert copy(target) == Copied(runs=450)


def test_a_copy_needs_a_source_and_another_target():
    with pytest.raises(InputError, match="nothing to copy"):
        copy()
    save("Mine")
    with pytest.raises(InputError, match="the same"):
        copy()
