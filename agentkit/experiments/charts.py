"""Altair charts of an experiment's results."""

from collections.abc import Sequence
from typing import Any

import altair as alt

from agentkit.experiments.comparisons import Comparison
from agentkit.experiments.measures import MEASURES
from agentkit.experiments.results import Results

_ROW_PIXELS = 36


def measure_chart(results: Results, measure: str = "accuracy") -> alt.LayerChart:
    """One of MEASURES for each variant, as a dot on its 95% interval."""
    points = [
        {"variant": variant.name, "text": variant.text(measure), **vars(estimate)}
        for variant in results.variants
        if (estimate := variant.estimates[measure])
    ]
    kind = MEASURES[measure]
    scale = alt.Scale(domain=[0, 1]) if kind.is_share else alt.Scale(zero=True)
    axis = alt.Axis(title=kind.label, format="%" if kind.is_share else "~r", tickCount=5)
    return _dots_on_intervals(points, scale, axis, results.experiment.plan.names)


def difference_chart(comparisons: Sequence[Comparison]) -> alt.LayerChart:
    """Each variant's paired difference from the baseline, against a line at zero."""
    points = [
        {"variant": pair.variant, "text": pair.sentence, "value": pair.difference}
        | dict(zip(("low", "high"), pair.interval, strict=True))
        for pair in comparisons
        if pair.interval
    ]
    names = [name for pair in comparisons for name in (pair.baseline, pair.variant)]
    reach = max((abs(end) for pair in comparisons for end in pair.interval or ()), default=1)
    axis = alt.Axis(title="Difference from the baseline", format="+%", tickCount=5)
    chart = _dots_on_intervals(points, alt.Scale(domain=[-reach, reach], nice=True), axis, names)
    zero = alt.Chart(alt.InlineData([{"low": 0}])).mark_rule(color="gray", strokeDash=[4, 4])
    chart.layer.append(zero.encode(x="low:Q"))
    return chart


def _dots_on_intervals(
    points: list[dict[str, Any]], scale: alt.Scale, axis: alt.Axis, names: list[str]
) -> alt.LayerChart:
    """`names` fixes each variant's colour, so that it is the same in every chart."""
    base = alt.Chart(alt.InlineData(points)).encode(
        y=alt.Y("variant:N", sort=None, axis=alt.Axis(title=None, labelLimit=260)),
        color=alt.Color("variant:N", legend=None).scale(domain=list(dict.fromkeys(names))),
        tooltip=[alt.Tooltip("variant:N", title="Variant"), alt.Tooltip("text:N", title="Result")],
    )
    intervals = base.mark_rule(strokeWidth=3, opacity=0.55).encode(
        x=alt.X("low:Q", scale=scale, axis=axis), x2="high:Q"
    )
    dots = base.mark_circle(size=130, opacity=1).encode(x="value:Q")
    return alt.LayerChart(layer=[intervals, dots], height=alt.Step(_ROW_PIXELS))
