import pytest

import agentkit
from agentkit.errors import InputError
from agentkit.store import runs
from tests.runs.samples import as_file, entry, hostile_entry, store

EDITOR = "editor@example.com"


def test_import_is_whole_and_keeps_what_is_stored(backend):
    plain, hostile = entry(note="", rating=None), hostile_entry()
    ids = store(plain, hostile, author=EDITOR)
    assert runs.summary(hostile["id"]).note == hostile["note"]
    assert agentkit.import_runs(agentkit.export_runs(ids).encode()).already_stored == ids
    with pytest.raises(InputError, match="A different run"):
        store(entry(), plain | {"answer": "7"})
    assert len(agentkit.list_runs()) == 2
    noted = as_file(plain | {"note": "Later", "rating": 2})
    assert agentkit.import_runs(noted, author="reviewer@example.com").notes_not_taken == ids[:1]
    assert agentkit.import_runs(noted, author=EDITOR).notes_not_taken == []
    assert [(found.note, found.rating) for found in agentkit.list_runs("later")] == [("Later", 2)]
