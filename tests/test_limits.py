"""Input past each limit in docs/limits.md is refused under a cap on memory and processor time.

One child process runs every case, so the imports are paid once. The caps count address space and
CPU seconds, which other work on the machine does not change.
"""

import base64
import gzip
import io
import json
import multiprocessing
import os
import resource
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import openpyxl
import pytest

import agentkit
from agentkit.api import experiments
from agentkit.errors import AgentkitError
from agentkit.experiments.graders import check_expected
from agentkit.presets import links
from agentkit.store import drafts, labels, runs, versions
from agentkit.tools.calculator import calculate
from agentkit.tools.documents.reading import read_file
from tests.store.samples import run as sample_run
from tests.support import agents
from tests.support.agents import ASKS, MODEL, preset
from tests.support.in_process import command
from tests.support.model_server import in_turn

MEMORY = 3 * 2**29
CPU_SECONDS = 30
HUGE = object()
"""A file of twice the memory that the child may use."""


def cap_memory():
    # These libraries would set address space aside for every core.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def in_child(environment, folder, work, arguments):
    os.environ.update(environment)
    os.chdir(folder)
    _, hard = resource.getrlimit(resource.RLIMIT_CPU)
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + CPU_SECONDS, hard))
    return work(*arguments)


@pytest.fixture(scope="module")
def child():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), cap_memory) as pool:
        yield pool


@pytest.fixture
def capped(child, server, tmp_path):
    """Calls a function of this module in the child, in this test's folder and environment."""
    return lambda work, *arguments: child.submit(
        in_child, dict(os.environ), tmp_path, work, arguments
    ).result()


def test_the_caps_hold(capped):
    with pytest.raises(MemoryError):
        capped(bytearray, MEMORY)
    assert capped(resource.getrlimit, resource.RLIMIT_CPU)[0] >= CPU_SECONDS


def workbook(rows, opening="", copies=1):
    """A workbook whose sheet has a header and then the XML in `rows`, `copies` times."""
    plain, packed = io.BytesIO(), io.BytesIO()
    openpyxl.Workbook().save(plain)
    sheet = "xl/worksheets/sheet1.xml"
    with (
        zipfile.ZipFile(plain) as source,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in set(source.namelist()) - {sheet}:
            target.writestr(name, source.read(name))
        with target.open(sheet, "w") as part:
            start = f'<worksheet xmlns="{openpyxl.xml.constants.SHEET_MAIN_NS}"><sheetData>'
            part.write(f"{opening}{start}<row>{cell('question')}</row>".encode())
            for _ in range(copies):
                part.write(rows.encode())
            part.write(b"</sheetData></worksheet>")
    return packed.getvalue()


def cell(text):
    return f'<c t="inlineStr"><is><t>{text}</t></is></c>'


def link(data):
    token = base64.urlsafe_b64encode(gzip.compress(data)).decode().rstrip("=")
    return f"http://localhost/?preset=p1{token}"


def exported(count=1, **changes):
    return f"{json.dumps(sample_run(steps=[]).model_dump(mode='json') | changes)}\n" * count


def names(count):
    return [f"c{n}" for n in range(count)]


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
ENTITIES = '<!DOCTYPE w [<!ENTITY e0 "many words">{}]>'.format(
    "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
)
WIDE = ",".join(["question", *names(499)]) + "\n"
PROMPT, IMPORT, RUNS = "prompt x.yaml q", "presets import x.yaml", "runs import x.json"
CSV, JSON, XLSX = (
    f"eval x.{kind} --preset calculator --model {MODEL}" for kind in ("csv", "json", "xlsx")
)
# The command, what its file holds, and words of its refusal.
FILES = {
    "preset size": (PROMPT, HUGE, "20 MB"),
    "preset nesting": (PROMPT, lambda: "tools: " + "[" * 21 + "]" * 21, "20 levels"),
    "preset of brackets": (PROMPT, lambda: "tools: " + "[" * 10**7, "nesting"),
    "preset aliases": (IMPORT, lambda: ALIASES, "100,000 values"),
    "preset documents": (IMPORT, lambda: "---\n" * 10_001, "10,000 documents"),
    "preset text": (PROMPT, lambda: "prefix: " + "x" * 200_001, "200"),
    "template size": ("presets import x.txt", HUGE, "20 MB"),
    "template text": ("presets import x.txt --template", lambda: "{input}" * 30_000, "200,000"),
    "completion size": ("explain x.txt", HUGE, "10,000,000 bytes"),
    "runs size": (RUNS, HUGE, "100 MB"),
    "runs count": (RUNS, lambda: exported(10_001), "10,000 runs"),
    "runs nesting": (RUNS, lambda: "[" * 100_000, "20 levels"),
    "runs of empty lists": (RUNS, lambda: "[" + "[]," * 33_000_000 + "0]", "15,000,000 commas"),
    "runs items": (RUNS, lambda: exported(steps=[0] * 20_001), "20,000 items"),
    "dataset size": (CSV, HUGE, "200 MB"),
    "dataset nesting": (JSON, lambda: "[" * 100_000, "nested too deeply"),
    "dataset rows": (CSV, lambda: "question\n" + "q\n" * 1_000_001, "1,000,000 rows"),
    "dataset columns": (CSV, lambda: "question" + ",c" * 600 + "\nq\n", "500 columns"),
    "dataset keys": (JSON, lambda: json.dumps(dict.fromkeys(names(501), "")), "500 columns"),
    "dataset of one line": (CSV, lambda: "question" + ",c" * 10**7, "500 columns"),
    "dataset of commas": (CSV, lambda: WIDE + "," * 190_000_000, "20,000,000 cells"),
    "dataset of one cell": (CSV, lambda: "question\n" + "x" * 190_000_000, "10,000,000 char"),
    "dataset of objects": (JSON, lambda: "[" + "{}," * 30_000_000 + "{}]", "20,000,000 cells"),
    "dataset of short rows": (CSV, lambda: WIDE + "q\n" * 999_999, "20,000,000 cells"),
    "dataset with a wide last row": (
        JSON,
        lambda: json.dumps(["q"] * 500_000 + [dict.fromkeys(names(499), "x")]),
        "20,000,000 cells",
    ),
    "workbook unpacked": (XLSX, lambda: workbook(" " * 10**6, copies=201), "200 MB"),
    "workbook entities": (
        XLSX,
        lambda: workbook(f"<row>{cell('&e10;')}</row>", ENTITIES),
        "cannot be read as a workbook",
    ),
    "workbook with a far row": (
        XLSX,
        lambda: workbook(f'<row r="{10**12}">{cell("q")}</row>'),
        "1,000,000 rows",
    ),
    "workbook with a far column": (
        XLSX,
        lambda: workbook('<row><c r="XFD2"/></row>', copies=100_000),
        "20,000,000 cells",
    ),
    "experiment runs": (f"{JSON} --repeats 1000", lambda: json.dumps(names(1001)), "1,000,000"),
    "document size": ("documents add notes x.txt", HUGE, "50 MB"),
}


def refusal_of_file(case):
    line, content, _ = FILES[case]
    path = Path(next(word for word in line.split() if word.startswith("x.")))
    with path.open("wb") as file:
        if content is HUGE:
            file.truncate(2 * MEMORY)
        else:
            file.write(data if isinstance(data := content(), bytes) else data.encode())
            del data
    try:
        return command(*line.split(), code=2).stderr
    finally:
        path.unlink()


@pytest.mark.parametrize("case", FILES)
def test_a_file_past_a_limit_is_refused(capped, server, home, case):
    message = capped(refusal_of_file, case)
    assert FILES[case][2] in message
    assert len(message) < 1000
    assert server.bodies == []
    assert not home.exists()


def plan(**settings):
    return experiments.Plan.of(**{"variants": experiments.cross([preset()]), **settings})


def tool(**settings):
    return preset(tools=[{"use": "canned", **settings}])


LONG = "x" * 20_000_001
CALLS = {
    "link length": (lambda: links.from_url(f"http://localhost/?preset={LONG}"), "60,000"),
    "link contents": (lambda: links.from_url(link(b" " * 40_000_000)), "2 MB"),
    "link nesting": (lambda: links.from_url(link(b"[" * 1_000_000)), "damaged"),
    "link to a large preset": (
        lambda: links.encode(preset(about=os.urandom(99_999).hex())),
        "2 MB",
    ),
    "question": (lambda: agents.run(LONG), "1,000,000"),
    "variable": (lambda: agentkit.run(preset(prefix="{a}"), "q", {"a": LONG}), "1,000,000"),
    "name": (lambda: preset(name=LONG), "200"),
    "tools": (lambda: preset(tools=[{"use": "canned", "name": n} for n in names(129)]), "128"),
    "stops": (lambda: preset(stop=names(17)), "16"),
    "sample questions": (lambda: preset(questions=names(1001)), "1000"),
    "variables": (lambda: preset(variables=dict.fromkeys(names(101), "")), "100"),
    "steps": (lambda: preset(max_steps=1001), "1000"),
    "seconds": (lambda: preset(max_seconds=86_401), "86400"),
    "tokens": (lambda: preset(sampling={"max_tokens": 1_000_001}), "1000000"),
    "canned results": (lambda: tool(table=dict.fromkeys(names(10_001), "")), "10000"),
    "tool timeout": (lambda: tool(timeout=3601), "3600"),
    "tool result": (lambda: tool(max_chars=1_000_001), "1000000"),
    "search hits": (lambda: tool(results=21), "20"),
    "variants compared": (lambda: agentkit.compare([preset()] * 5, "q"), "1 to 4"),
    "variants of an experiment": (lambda: experiments.cross([preset()], (), names(25)), "1 to 24"),
    "repeats": (lambda: plan(repeats=1001), "1000"),
    "runs at once": (lambda: experiments.Pace.of(concurrency=257), "256"),
    "pattern": (lambda: check_expected(plan(grader="regex"), "a{999999999}"), "10,000 times"),
    "version's note": (lambda: versions.save(preset(), base=None, note=LONG), "10,000"),
    "label": (lambda: labels.move("calculator", LONG, 1), "60 characters"),
    "draft": (lambda: drafts.save(None, "playground", LONG), "20 MB"),
    "run's note": (lambda: runs.note("ab", LONG), "10,000"),
    "search": (lambda: agentkit.list_runs(LONG), "500"),
    "page of a list": (lambda: agentkit.list_runs(limit=10_001), "10,000"),
    "expression length": (lambda: calculate("1+" * 10**7 + "1"), "10,000 characters"),
    "expression nesting": (lambda: calculate("(" * 4000 + "1" + ")" * 4000), "100 deep"),
    "power": (lambda: calculate("9**9**9"), "4,000 digits"),
    "factorial": (lambda: calculate("factorial(999999999)"), "4,000 digits"),
    "exponent": (lambda: calculate("1e999999999"), "4,000 digits"),
    "document of blanks": (lambda: read_file("x.txt", b" " * 50_000_000), "holds no text"),
    "document of tags": (lambda: read_file("x.html", b"<b>" * 16_000_000), "500,000 tags"),
}


def refusal_of_call(case):
    with pytest.raises(AgentkitError) as refusal:
        CALLS[case][0]()
    return str(refusal.value)


@pytest.mark.parametrize("case", CALLS)
def test_a_value_past_a_limit_is_refused(capped, server, case):
    message = capped(refusal_of_call, case)
    assert CALLS[case][1].replace(",", "") in message.replace(",", "")
    assert len(message) < 1000
    assert server.bodies == []


def passage_lengths(text, copies):
    return [len(passage.text) for passage in read_file("x.txt", text.encode() * copies)]


def test_the_largest_document_is_read_though_it_has_no_spaces(capped):
    lengths = capped(passage_lengths, "x", 50_000_000)
    assert max(lengths) == 1000 and sum(lengths) == 50_000_000 + 100 * (len(lengths) - 1)


def failure_of_run(parser):
    return agents.run(parser=parser, max_steps=1).model_dump_json(
        include={"failure": True, "steps": {0: {"findings", "observation"}}}
    )


@pytest.mark.parametrize(
    ("parser", "reply", "words"),
    [
        ("tolerant", lambda: "x" * 40_000_000, "more than 32 MB"),
        ("langchain", lambda: ASKS + "1" * 100_000, "more than 100,000 characters"),
        ("langchain", lambda: "Action: a\n" * 201, "more than 200 'Action' labels"),
        ("langchain", lambda: "Action:" + " " * 90_000 + "a", "more than 100 blank"),
    ],
)
def test_a_reply_past_a_limit_is_refused(capped, server, parser, reply, words):
    server.script, server.chunk = in_turn(reply()), 1_000_000
    assert words in capped(failure_of_run, parser)
