"""Prints a Markdown table. Name groups to run only those."""

import os
import sys

from benchmarks.speed import embedded, engine, pages

GROUPS = [
    engine.one_more_run,
    engine.many_at_once,
    engine.refused_stop,
    pages.launch,
    pages.editing,
    pages.streaming,
    embedded.generation,
    engine.commands,
    pages.long_lists,
    engine.memory,
]

# Some containers set this. Our modules would be compiled at every start, and the baselines' not.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

names = [group.__name__ for group in GROUPS]
if unknown := set(sys.argv[1:]) - set(names):
    sys.exit(f"No group is called {unknown.pop()}. Choose from: {', '.join(names)}.")
print("| What | Ours | Baseline | Ratio | Target | Met |\n|---|---|---|---|---|---|")
for group in GROUPS:
    if group.__name__ in (sys.argv[1:] or names):
        for row in group():
            print(row, flush=True)
