"""What an experiment found: the verdict, the measures, and charts of them."""

import streamlit as st

from agentkit.api.experiments import MEASURES, Results
from agentkit.markup.text import notice
from agentkit.ui import panel
from agentkit.ui.experiments import grid, tables

_VARIANTS_BESIDE_CHARTS = 2
_COLOURS = ["#5468e8", "#d97a1e", "#1f9e74", "#d1508f", "#8f63d9", "#2a9bc4", "#8a8f3c"]
"""Mid-tones, which show on the light and on the dark background."""


def draw(results: Results) -> None:
    first, *others = results.sentences or [_summary(results)]
    with st.container(gap="xsmall"):
        panel.html(f'<div class="ex-verdict">{notice(first)}</div>')
        for sentence in others:
            panel.say(sentence)
        for note in results.notes:
            panel.caption(note)
    if len(results.variants) <= _VARIANTS_BESIDE_CHARTS:
        figures, pictures = st.columns([4, 3], gap="medium")
    else:
        figures, pictures = st.container(), st.container()
    with figures:
        panel.html(tables.measures(results))
    st.fragment(grid.draw)(results.experiment)
    # Last, since Altair is slow to import.
    with pictures:
        st.fragment(_charts)(results)


def _summary(results: Results) -> str:
    """For one variant, or where nothing could be compared."""
    variant = results.variants[0]
    if len(results.variants) > 1 or not variant.graded:
        return "No run was graded, so there is no verdict on accuracy."
    return f"“{variant.name}” was right in {variant.text('accuracy')} of its graded runs."


def _charts(results: Results) -> None:
    from agentkit.experiments import charts

    measured = [key for key in MEASURES if any(v.estimates[key] for v in results.variants)]
    if not measured:
        return
    measure = st.selectbox(
        "Chart", measured, format_func=lambda key: MEASURES[key].label, label_visibility="collapsed"
    )
    drawn = [charts.measure_chart(results, measure)]
    paired = {"accuracy": results.comparisons, "fabrication_rate": results.fabrication_comparisons}
    if any(pair.interval for pair in paired.get(measure, ())):
        drawn.append(charts.difference_chart(paired[measure]))
    for chart in drawn:
        st.altair_chart(chart.configure_range(category=_COLOURS), width="stretch")
