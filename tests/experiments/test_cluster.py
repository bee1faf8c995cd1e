"""Waiting for a real Dask cluster. Losing a worker is tested through the command."""

import pytest

from agentkit.api import experiments
from agentkit.experiments import cluster
from tests.experiments.waiting import until


@pytest.fixture
def dask():
    distributed = pytest.importorskip("distributed")
    local = {"protocol": "tcp", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=6, processes=False, **local
    ) as started:
        yield started


def test_results_that_are_slow_to_fetch_still_arrive(server, dask, plan, sums, monkeypatch):
    # As over a slow network, where fetching a result outlasts a look for cancellation.
    monkeypatch.setattr(cluster, "_POLL_SECONDS", 0.002)
    results = experiments.run(plan, sums(50), experiments.Pace(cluster=dask.scheduler_address))
    assert (results.experiment.message, results.experiment.done) == ("", 100)
    assert [variant.value("accuracy") for variant in results.variants] == [1, 0]


def test_it_can_be_cancelled_when_every_worker_is_gone(server, dask, plan, sums):
    pace = experiments.Pace(cluster=dask.scheduler_address)
    launched = experiments.start(plan, sums(5000), pace)
    until(lambda: experiments.get(launched.id).done)
    dask.scale(0)
    until(lambda: not dask.scheduler.workers)
    launched.cancel()
    launched.wait()
    assert experiments.get(launched.id).status == "cancelled"


def test_it_stops_with_a_message_when_the_cluster_goes(server, dask, plan, sums):
    launched = experiments.start(plan, sums(5000), experiments.Pace(cluster=dask.scheduler_address))
    until(lambda: experiments.get(launched.id).done)
    dask.close()
    launched.wait()
    ended = experiments.get(launched.id)
    assert ended.status == "stopped"
    assert "Check that it is up" in ended.message
