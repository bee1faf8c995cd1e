import signal
import subprocess
import sys
import threading
import time

import pytest
from sqlalchemy import update

from agentkit.agent.events import RunFinished, StepFinished
from agentkit.errors import InputError
from agentkit.models.calls import Notice
from agentkit.store import database, engines, liveness, runs, tables
from tests.store.samples import ROOT, events, started, step

PAUSED_RUN = """
import sys
from agentkit.store import runs
from tests.store.samples import StepFinished, events, started
live = started()
for event in runs.recorded(events(live, steps=5)):
    if isinstance(event, StepFinished) and event.step.index == 1:
        print(live.id, flush=True)
        sys.stdin.read()
"""


def age_heartbeats():
    with database.writing() as connection:
        connection.execute(update(tables.runs).values(heartbeat=tables.runs.c.heartbeat - 3600))


def test_each_step_is_stored_before_it_is_passed_on(backend):
    live = started(steps=[step(0, inherited=True)])
    seen = [
        (type(event).__name__, len(runs.get(live.id).steps), runs.summary(live.id).outcome)
        for event in runs.recorded(events(live), "editor@example.com")
    ]
    assert seen == [
        ("RunStarted", 1, "running"),
        ("StepStarted", 1, "running"),
        ("StepFinished", 2, "running"),
        ("RunFinished", 2, "answered"),
    ]
    assert runs.get(live.id) == live
    assert runs.summary(live.id).author == "editor@example.com"


def test_closing_cancels_and_leaves_nothing_behind(backend, home):
    live = started()
    source = events(live)
    stream = runs.recorded(source)
    next(event for event in stream if isinstance(event, StepFinished))
    with pytest.raises(InputError, match="still going"):
        runs.delete(live.id)
    stream.close()
    assert next(source, None) is None
    assert (runs.get(live.id).outcome, len(runs.get(live.id).steps)) == ("cancelled", 1)
    assert list((home / "running").iterdir()) == []
    for thread in threading.enumerate():
        if thread.name == "agentkit-heartbeat":
            thread.join(5)
            assert not thread.is_alive()


def test_a_crash_of_the_loop_is_stored_as_an_error():
    live = started()

    def crashing():
        yield next(events(live))
        raise KeyError("sk-secret")

    with pytest.raises(KeyError):
        list(runs.recorded(crashing()))
    assert runs.get(live.id).outcome == "error"
    assert "sk-secret" not in runs.get(live.id).model_dump_json()


def test_a_paused_process_is_running_and_a_killed_one_interrupted(backend):
    command = [sys.executable, "-c", PAUSED_RUN]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as child:
        try:
            run_id = child.stdout.readline().strip()
            child.send_signal(signal.SIGSTOP)
            age_heartbeats()
            assert runs.get(run_id).outcome == "running"
            with database.writing() as connection:
                liveness.beat(connection, run_id)
        finally:
            child.kill()
    [listed] = runs.search(outcome="interrupted", finding="loop").items
    assert (listed.id, listed.steps) == (run_id, 2)
    assert runs.get(run_id).steps == [step(0, "loop"), step(1, "loop")]


def test_another_machine_goes_by_the_heartbeat(postgres, monkeypatch, tmp_path):
    monkeypatch.setenv("AGENTKIT_DATABASE_URL", postgres.new_database())
    live = started()
    stream = runs.recorded(events(live))
    next(stream)
    monkeypatch.setenv("AGENTKIT_HOME", str(tmp_path / "elsewhere"))
    assert runs.get(live.id).outcome == "running"
    age_heartbeats()
    assert runs.get(live.id).outcome == "interrupted"
    monkeypatch.setattr(liveness, "BEAT_SECONDS", 0.02)
    with liveness.alive(live.id):
        deadline = time.monotonic() + 10
        while runs.get(live.id).outcome != "running":
            assert time.monotonic() < deadline
    list(stream)
    assert runs.get(live.id) == live


def test_a_locked_database_delays_saving_but_not_the_run(backend, monkeypatch):
    monkeypatch.setattr(engines, "LOCK_WAIT_SECONDS", 0.1)
    live = started()
    stream = runs.recorded(events(live, steps=3))
    next(stream)
    with database.writing() as other:
        if backend == "postgresql":
            other.exec_driver_sql("LOCK TABLE runs")
        passed = [next(stream) for _ in range(7)]
    [notice] = [event for event in passed if isinstance(event, Notice)]
    assert "locked" in notice.text
    assert [type(event) for event in stream] == [RunFinished]
    assert runs.get(live.id) == live


def test_a_run_goes_on_with_nowhere_to_store_it(home):
    home.write_text("A file where the folder should be.")
    passed = list(runs.recorded(events(started(), steps=0)))
    assert [type(e).__name__ for e in passed] == ["RunStarted", "Notice", "Notice", "RunFinished"]
    assert "was not saved" in passed[2].text
