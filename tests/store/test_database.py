import os
import subprocess
import sys
import traceback

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from agentkit.errors import AgentkitError
from agentkit.store import database, runs, tables, versions
from agentkit.store.engines import StoreError
from tests.store.samples import ROOT, run
from tests.support.postgres import PASSWORD

TWENTY_WRITERS = """
import multiprocessing
import alembic.command, alembic.config, psycopg
from agentkit.presets.schema import Preset
from agentkit.store import versions

def write(number):
    preset, base = Preset(name="pirate", prefix=f"Writer {number}"), None
    together.wait()
    while True:
        try:
            return versions.save(preset, base=base)
        except versions.ConflictError as conflict:
            base = conflict.theirs.number

forking = multiprocessing.get_context("fork")
together = forking.Barrier(20)
writers = [forking.Process(target=write, args=(number,)) for number in range(20)]
[writer.start() for writer in writers]
[writer.join() for writer in writers]
assert [writer.exitcode for writer in writers] == [0] * 20
"""


def test_twenty_processes_start_on_an_empty_database_and_lose_no_version(backend):
    subprocess.run([sys.executable, "-c", TWENTY_WRITERS], cwd=ROOT, check=True)
    history = versions.history("pirate").items
    assert [version.number for version in history] == list(range(20, 0, -1))
    assert {version.preset.prefix for version in history} == {f"Writer {n}" for n in range(20)}


def is_declared(name, kind, _parents):
    return name in tables.metadata.tables if kind == "table" else name != "run_words"


@pytest.mark.filterwarnings("ignore:.*expression")
def test_the_migrations_give_the_tables_that_queries_expect(backend):
    options = {"include_name": is_declared}
    with database.reading() as connection:
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, tables.metadata) == []


def test_the_local_file_is_private_and_opens_without_alembic(home):
    runs.save(run())
    assert {path.stat().st_mode & 0o077 for path in [home, *home.glob("agentkit.db*")]} == {0}
    assert (home / "agentkit.db-wal").exists()
    code = "import sys; from agentkit.store import runs; assert runs.search().items; "
    code += "assert not {'alembic', 'genai_prices', 'psycopg'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def test_a_newer_schema_is_refused(home):
    with database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(AgentkitError, match="Upgrade"):
        database.engine(f"sqlite:///{home}/agentkit.db")


def test_a_full_disk_loses_nothing_stored():
    kept = run()
    runs.save(kept)
    with pytest.raises(StoreError, match="Free some disk space"), database.writing() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
        runs.save_many([run(), run(answer=os.urandom(200_000).hex())], connection)
    assert [runs.get(summary.id) for summary in runs.search().items] == [kept]


def test_a_file_that_is_no_database_is_left_alone(home):
    home.mkdir()
    (home / "agentkit.db").write_text("Something else. " * 100)
    with pytest.raises(StoreError, match="damaged"):
        runs.search()
    assert (home / "agentkit.db").read_text() == "Something else. " * 100


def test_a_server_restart_is_survived(postgres, monkeypatch):
    url = postgres.new_database().replace("postgresql:", "postgres:")
    monkeypatch.setenv("AGENTKIT_DATABASE_URL", url)
    kept = run()
    runs.save(kept)
    postgres.stop()
    postgres.start()
    assert runs.get(kept.id) == kept
    postgres.stop()
    try:
        with pytest.raises(StoreError, match="server is running"):
            runs.save(run())
    finally:
        postgres.start()
    assert len(runs.search().items) == 1


@pytest.mark.parametrize(
    "change",
    [
        (PASSWORD, f"{PASSWORD}-wrong"),
        (PASSWORD, f"a@{PASSWORD}"),
        ("/postgres", "/absent"),
        ("@127.0.0.1", ""),
        ("postgresql://", "mysql://"),
        ("postgresql://", ""),
    ],
)
def test_no_error_shows_the_password(postgres, change):
    url = postgres.url("postgres").replace(*change)
    with pytest.raises(AgentkitError) as raised:
        database.engine(url)
    assert PASSWORD not in "".join(traceback.format_exception(raised.value))
