"""A report in one file, with no script and nothing to fetch."""

from collections.abc import Iterable, Iterator
from html import escape

from agentkit.experiments.graders import accepted_answers
from agentkit.experiments.grid import Cell, grid_page
from agentkit.experiments.measures import MEASURES
from agentkit.experiments.plan import GRADERS
from agentkit.experiments.results import VariantResult, results_of
from agentkit.experiments.state import Experiment

MOST_ROWS = 500
_MARKS = {"right": "✓", "wrong": "✗", "outage": "outage", "ungraded": ""}
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
table { border-collapse: collapse; width: 100% }
th, td { padding: .5rem .75rem; border-bottom: 1px solid #8884; text-align: left;
  vertical-align: top; overflow-wrap: break-word; max-width: 30rem }
svg { display: block; width: 100%; max-width: 15rem; height: 14px; overflow: visible }
.verdict { border-left: 4px solid #4c78a8; padding: .5rem 1rem; background: #4c78a818 }
.right b { color: #2a9d5c } .wrong b { color: #d64545 } small, .outage { color: #888 }
</style>
"""


def html_report(experiment: Experiment) -> Iterator[str]:
    results, plan = results_of(experiment), experiment.plan
    names, title = [escape(name) for name in plan.names], escape(experiment.name)
    yield (
        f"{_HEAD}<title>{title}</title><h1>{title}</h1><p><small>Experiment {experiment.id} · "
        f"{experiment.created_at:%Y-%m-%d %H:%M} UTC · rows: {experiment.rows:,} · repeats: "
        f"{plan.repeats} · models: {escape(', '.join(plan.models))}<br>"
        f"Grader: {GRADERS[plan.grader]}</small></p>\n"
    )
    yield from (f'<p class="verdict">{escape(text)}</p>\n' for text in results.sentences)
    yield from (f"<p>{escape(text)}</p>\n" for text in (experiment.message, *results.notes) if text)
    yield "<h2>Results, with 95% intervals</h2><table>" + _row(["", *names], "th")
    yield _row(["Runs", *(f"{variant.runs:,}" for variant in results.variants)])
    for key, measure in MEASURES.items():
        yield _row([measure.label, *(_figure(variant, key) for variant in results.variants)])
    compared = len(names) > 1
    grid = grid_page(experiment, "disagreements" if compared else "all", MOST_ROWS, 0)
    yield (
        f"</table><h2>Rows{' on which the variants disagree' * compared}</h2>"
        f"<p><small>Showing {len(grid.rows):,} of {grid.total:,}. To see a trace: "
        "agentkit runs show ID</small></p><table>"
    )
    yield _row(["Row", "Question", "Expected", *names], "th")
    for row in grid.rows:
        texts = row.content.question, " or ".join(accepted_answers(row.content.expected))
        answers = ("".join(map(_answer, cells)) for cells in row.cells)
        yield _row([str(row.index + 1), *map(escape, texts), *answers])
    yield "</table></html>\n"


def _row(cells: Iterable[str], tag: str = "td") -> str:
    return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>\n"


def _figure(variant: VariantResult, measure: str) -> str:
    estimate = variant.estimates[measure]
    if not (estimate and MEASURES[measure].is_share):
        return variant.text(measure)
    return (
        f'{variant.text(measure)}<svg aria-hidden="true">'
        '<line x1="0" x2="100%" y1="7" y2="7" stroke="#8885"/>'
        f'<line x1="{estimate.low:.1%}" x2="{estimate.high:.1%}" y1="7" y2="7" stroke="#4c78a8" '
        f'stroke-width="3"/><circle cx="{estimate.value:.1%}" cy="7" r="5" fill="#4c78a8"/></svg>'
    )


def _answer(cell: Cell) -> str:
    text = cell.answer or f"no answer ({cell.failure or cell.outcome})"
    return (
        f'<div class="{cell.grade}"><b>{_MARKS[cell.grade]}</b> {escape(text)}<br>'
        f"<small>{cell.run_id[:12]}{' · invented a result' * cell.invented}</small></div>"
    )
