import time

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from agentkit.api import experiments
from agentkit.errors import InputError
from agentkit.store import copying, database, experiment_tables, location, runs
from tests.experiments.waiting import until
from tests.support.model_server import calculator_agent
from tests.support.postgres import Postgres


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server


def test_the_migration_gives_the_declared_tables():
    options = {"include_name": lambda name, kind, _: kind != "table" or "experiment" in name}
    with database.reading() as connection:
        context = MigrationContext.configure(connection, opts=options)
        differences = compare_metadata(context, experiment_tables.metadata)
    assert [found for found in differences if "Table('experiment" in repr(found)] == []


def test_an_experiment_outlasts_a_restart_of_postgresql(server, postgres, plan, sums, monkeypatch):
    monkeypatch.setenv(location.URL_VARIABLE, postgres.new_database())
    server.script = lambda prompt: time.sleep(0.05) or calculator_agent(prompt)
    launched = experiments.start(plan, sums(40))
    until(lambda: experiments.get(launched.id).done)
    postgres.stop()
    postgres.start()
    launched.wait()
    assert experiments.get(launched.id).complete
    assert len(server.bodies) == 120
    assert experiments.grid(launched.id, "disagreements").total == 40
    assert experiments.results(launched.id).comparisons[0].difference == -1


def test_an_experiment_can_be_copied_to_postgresql(server, postgres, plan, sums, monkeypatch):
    local = experiments.run(plan, sums(3))
    monkeypatch.setenv(location.URL_VARIABLE, postgres.new_database())
    assert [copying.copy().experiments for _ in "12"] == [1, 0]
    assert experiments.results(local.experiment.id) == local


def test_a_holder_that_was_given_up_stores_nothing_more(server, plan, sums):
    server.script = lambda prompt: time.sleep(0.05) or calculator_agent(prompt)
    launched = experiments.start(plan, sums(200))
    until(lambda: experiments.get(launched.id).done)
    with database.writing() as connection:
        connection.execute(experiment_tables.experiments.update().values(holder="elsewhere"))
    taken = experiments.get(launched.id)
    with pytest.raises(InputError, match="taken this experiment over"):
        launched.wait()
    assert (taken.status, experiments.get(launched.id).done) == ("running", taken.done)
    with database.writing() as connection:
        connection.execute(experiment_tables.experiments.update().values(heartbeat=0))
    assert experiments.get(launched.id).status == "interrupted"
    assert runs.get(experiments.grid(launched.id).rows[0].cells[1][0].run_id).answer
