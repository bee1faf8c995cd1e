"""One run, or a comparison, as a web page that runs no script and fetches nothing."""

import html
from collections.abc import Mapping, Sequence
from importlib.resources import files

from agentkit.agent.records import Run
from agentkit.agent.verdict import run_names
from agentkit.errors import InputError
from agentkit.markup.comparison import blocks
from agentkit.markup.run_difference import difference_html
from agentkit.markup.steps import Look
from agentkit.markup.text import escape, marked, pane, stylesheet
from agentkit.markup.timeline import timeline
from agentkit.presets.files import dumps

MAX_RUNS = 4
_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>
:root { color-scheme: light dark; font-family: system-ui, sans-serif }
body { max-width: 80rem; margin: 2rem auto; padding: 0 1.2rem }
h1 { font-size: 24px; white-space: pre-wrap; margin: 2px 0 12px }
.ak .ak-rows > div { grid-template-columns: 96px minmax(0, 1fr) }
h2 { font-size: 17px; margin: 26px 0 8px }
</style>"""


def runs_stylesheet() -> str:
    """For timelines, differences and facts, on top of `text.stylesheet`."""
    return files(__package__).joinpath("runs.css").read_text(encoding="utf-8")


def facts_html(known: Mapping[str, str]) -> str:
    pairs = (f"<div><dt>{name}</dt><dd>{escape(text)}</dd></div>" for name, text in known.items())
    return f'<dl class="ak-facts">{"".join(pairs)}</dl>'


def inputs_html(run: Run) -> str:
    lines = "\n".join(f"{name} = {value}" for name, value in run.variables.items())
    return pane("Inputs", marked(lines)) if lines else ""


def document(runs: Sequence[Run], facts: Sequence[Mapping[str, str]]) -> str:
    if len(runs) > MAX_RUNS:
        raise InputError(
            f"A page shows at most {MAX_RUNS} runs side by side, and this would be {len(runs):,}. "
            "Choose fewer, or export JSON or Markdown."
        )
    questions = dict.fromkeys(run.question for run in runs)
    body = ['<div class="ak-dim">ReAct Playground</div>']
    body += [f"<h1>{marked(question)}</h1>" for question in questions]
    if len(runs) == 2:
        body.append(difference_html(*runs))
    body += blocks(runs, Look())
    longest = max(run.seconds for run in runs)
    for name, run, known in zip(run_names(runs), runs, facts, strict=True):
        preset = pane("", escape(dumps(run.preset)), "ak-preview")
        body += [
            f"<h2>{escape(name) if len(runs) > 1 else 'About this run'}</h2>",
            facts_html(known) + inputs_html(run) + timeline(run, longest),
            f"<details><summary>Preset</summary>{preset}</details>",
        ]
    title = html.escape("".join(filter(str.isprintable, runs[0].question[:100])))
    return (
        f"{_HEAD}<style>{stylesheet()}{runs_stylesheet()}</style><title>{title}</title></head>\n"
        f'<body><main class="ak">{"".join(body)}</main></body></html>\n'
    )
