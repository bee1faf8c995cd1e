import csv
import io
import json
import random

import openpyxl
import pytest

from agentkit.agent.records import Run
from agentkit.errors import InputError
from agentkit.experiments import tables
from agentkit.experiments.datasets import (
    SAMPLES,
    Columns,
    Row,
    dataset_from_rows,
    dataset_from_runs,
    load_dataset,
)
from agentkit.presets.schema import Preset

CLEAN = [Row("Who is Bond, in code?", "007"), Row("What is 1; 2 halved?", "1.50")]
RECORDS = [{"question": row.question, "answer": row.expected} for row in CLEAN]
BY_COLUMN = {key: {str(i): r[key] for i, r in enumerate(RECORDS)} for key in RECORDS[0]}


def rows(name, content, *arguments):
    content = content.encode() if isinstance(content, str) else content
    return list(load_dataset((name, content), *arguments).rows)


def workbook(*sheets, formats=()):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for lines in sheets:
        sheet = book.create_sheet()
        for line in lines:
            sheet.append(line)
    for cell, style in formats:
        sheet[cell].number_format = style
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'question,answer\n"Who is Bond, in code?",007\nWhat is 1; 2 halved?,1.50'),
        (
            "A.CSV",
            "\ufeffQuiz, spring term;\r\n;\r\n\r\n QUESTION ;Answer;\r\n"
            'Who is Bond, in code?;007;\r\n;;\r\n"What is 1; 2 halved?"; 1.50;\r\n\r\n',
        ),
        (
            "a.tsv",
            "Answer\tQuestion\n007\tWho is Bond, in code?\n1.50\tWhat is 1; 2 halved?".encode(
                "utf-16"
            ),
        ),
        ("a.json", json.dumps(RECORDS).replace('"1.50"', "1.50")),
        ("a.json", json.dumps({"version": 1, "data": RECORDS})),
        ("a.json", json.dumps(BY_COLUMN)),
        ("a.json", f"```json\n{json.dumps(RECORDS)}\n```\n"),
        ("a.json", json.dumps([{"_id": 1, "context": [["T", ["s"]]], **r} for r in RECORDS])),
        ("a.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, RECORDS))),
        (
            "a.xlsx",
            workbook(
                [["Notes"]],
                [
                    ["Quiz"],
                    [],
                    ["Question", "ANSWER"],
                    [CLEAN[0].question, 7],
                    [CLEAN[1].question, "1.50"],
                ],
                formats=[("B4", "000")],
            ),
        ),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_every_spelling_gives_the_same_rows(name, content):
    assert rows(name, content) == CLEAN


def test_squads_answers_are_a_list_of_accepted_ones():
    record = {"question": "Who?", "answer": {"text": ["Ada", "Lovelace"], "answer_start": [0, 4]}}
    assert rows("a.jsonl", json.dumps(record)) == [Row("Who?", '["Ada", "Lovelace"]')]


def test_a_list_of_questions_keeps_its_commas():
    assert rows("a.csv", "Question\nRed, or blue?\n") == [Row("Red, or blue?")]


def test_columns_can_be_chosen_and_variables_find_their_own():
    content = "Title\nFrage;Lösung;Language;Ton\nWo?;Hier;German;dry\n"
    columns = Columns("frage", "lösung", {"tone": "Ton"})
    assert rows("a.csv", content, columns, ["language"]) == [
        Row("Wo?", "Hier", {"language": "German", "tone": "dry"})
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "question,answer\n", "no rows"),
        ("a.csv", "q,a\n1,2", "no column 'question'; its columns are 'q', 'a'"),
        ("a.csv", "question,answer\nRed, or blue?,red", "line 2: found 3 cells"),
        ("a.csv", 'question,answer\n"Open,1\nNext,2', "line 2: a quote"),
        ("a.csv", "question,answer,Answer\na,b,c", "2 columns named"),
        ("a.csv", "question,answer\n,4", "no question"),
        ("a.csv", "question;answer\na;2,5\nb;1.250", "two ways"),
        ("a.csv", b"question\ncaf\xe9", "not UTF-8"),
        ("a.jsonl", '{"question": "a"}\n{"question": }', "line 2"),
        ("a.json", "[" * 5000, "nested too deeply"),
        ("a.json", "[1]", "expected an object"),
        ("a.xlsx", "not a zip", "cannot be read as a workbook"),
        ("a.xlsx", workbook([["question", "answer"], ["a", "=1+1"]]), "B2"),
        ("a.pdf", "", "no known kind"),
    ],
    ids=lambda value: value if len(value) < 25 else "",
)
def test_a_refusal_names_its_cause(name, content, cause):
    with pytest.raises(InputError, match=cause):
        rows(name, content)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_ROWS", "MAX_COLUMNS"])
def test_limits(limit, monkeypatch):
    monkeypatch.setattr(tables, limit, 1)
    for name, content in (("a.csv", "question,answer\na,1\nb,2"), ("a.json", json.dumps(RECORDS))):
        with pytest.raises(InputError, match="Split it"):
            rows(name, content)


def test_whatever_a_csv_writer_writes_is_read_back():
    chance = random.Random(5)
    for _ in range(300):
        cells = [
            ["a" + "".join(chance.choices(',;|"é x\t\n', k=6)) + "z" for _ in "qa"]
            for _ in range(chance.randint(1, 5))
        ]
        file = io.StringIO()
        csv.writer(file, delimiter=chance.choice(",;\t")).writerows([RECORDS[0].keys(), *cells])
        assert rows("a.csv", file.getvalue()) == [Row(*pair) for pair in cells]


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_load(name):
    dataset = load_dataset(name)
    assert all(row.expected.isdigit() for row in dataset.rows)
    assert dataset.part(5, skip=10).rows == dataset.rows[10:15]
    with pytest.raises(InputError, match="none is left"):
        dataset.part(skip=1000)


def test_typed_rows():
    typed = [*RECORDS, {"question": None, "answer": float("nan")}]
    assert dataset_from_rows(typed).rows == CLEAN


def test_a_made_up_answer_never_becomes_the_expected_one():
    runs = [
        Run(question=question, preset=Preset(), outcome=outcome, answer=answer)
        for question, outcome, answer in [
            ("a", "fabricated", "1"),
            ("a", "answered", "2"),
            ("b", "fabricated", "3"),
        ]
    ]
    assert dataset_from_runs(runs).rows == [Row("a", "2"), Row("b")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "input,kind,answer\nWho?,question,Bond\n"),
        ("a.csv", "Spies,2024\nPrompt,answer\nWho?,Bond\n"),
        ("a.jsonl", '{"input": "Who?", "answer": "Bond", "examples": [{"input": "Why?"}]}'),
        ("a.json", '{"prompt": "Be brief.", "data": [{"question": "Who?", "answer": "Bond"}]}'),
        ("a.json", '{"questions": [{"query": "Who?", "answer": "Bond"}]}'),
    ],
)
def test_every_usual_name_of_the_question_finds_the_rows(name, content):
    assert rows(name, content) == [Row("Who?", "Bond")]


def test_a_chosen_question_column_finds_the_rows():
    line = '{"problem": "Who?", "sources": [{"title": "Spies"}]}'
    assert rows("a.jsonl", line, Columns("problem")) == [Row("Who?")]


def test_a_workbooks_texts_count_each_time_they_are_used(monkeypatch):
    sheets = [iter([(1, ["question"]), *((n, ["x" * 30_000]) for n in range(2, 102))])]
    # A shared string is stored once, so the unpacked size passes.
    monkeypatch.setattr("agentkit.experiments.workbooks.read_sheets", lambda *_: sheets)
    monkeypatch.setattr(tables, "MAX_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacked"):
        rows("a.xlsx", b"")
