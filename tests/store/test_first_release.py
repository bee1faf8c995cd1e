"""A database as the first release wrote it. Never change the file: every release must open it."""

import gzip
from pathlib import Path

import agentkit
from agentkit.api import experiments
from agentkit.store import drafts, location

FIRST = Path(__file__).parents[1] / "fixtures" / "format-1.sqlite.gz"


def test_its_presets_drafts_runs_and_experiments_still_work(server, home):
    home.mkdir()
    location.local_file().write_bytes(gzip.decompress(FIRST.read_bytes()))
    assert agentkit.load_preset("sums@production").prefix == "Count carefully. \n"
    assert drafts.load(None, "sums") == {"prefix": "Half done"}
    [listed] = agentkit.list_runs("café")
    assert (listed.rating, agentkit.get_run(listed.id).answer) == (4, "2518731")
    [stopped] = experiments.recent()
    assert (stopped.done, stopped.total) == (1, 2)
    experiments.resume(stopped.id, experiments.Pace()).wait()
    assert [v.value("accuracy") for v in experiments.results(stopped.id).variants] == [1, 0]
