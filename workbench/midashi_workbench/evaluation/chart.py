"""Each system's figures with their intervals."""

from collections.abc import Iterable, Sequence

import altair as alt

from midashi.structure import Layer
from midashi_workbench.evaluation.comparison import estimates
from midashi_workbench.evaluation.layout import Layout
from midashi_workbench.evaluation.notes import layer_notes
from midashi_workbench.evaluation.results import Evaluation


def interval_chart(
    evaluation: Evaluation, layers: Sequence[Layer], layout: Layout, notes: Iterable[str] = ()
) -> alt.FacetChart:
    values = [row._asdict() for layer in layers for row in estimates(evaluation, layer, layout)]
    base = alt.Chart().encode(
        y=alt.Y("system:N", title=None, sort=evaluation.systems, axis=alt.Axis(labelLimit=240)),
        yOffset="group:N",
        color=alt.Color("group:N", title=None, scale=alt.Scale(scheme="tableau10")),
    )
    axis = alt.X("value:Q", title=None, scale=alt.Scale(domain=(0, 1)), axis=alt.Axis(tickCount=5))
    intervals = base.mark_rule(strokeWidth=2).encode(alt.X("low:Q", title=None), x2="high:Q")
    points = base.mark_point(filled=True, size=60, opacity=1).encode(axis)
    figures = list(dict.fromkeys(value["metric"] for value in values))
    chart: alt.FacetChart = (
        alt.layer(intervals, points, data={"values": values})
        .properties(width=300, height=alt.Step(14))
        .facet(alt.Facet("metric:N", title=None, sort=figures), columns=2)
        .resolve_scale(y="independent")
        .properties(title=alt.Title("Figures with bootstrap intervals", subtitle=list(notes)))
    )
    return chart


def whole_chart(evaluation: Evaluation, layout: Layout) -> alt.FacetChart:
    """A file stands alone, so it carries the notes that a screen has under its tables."""
    layers = evaluation.layers
    notes = dict.fromkeys(note for layer in layers for note in layer_notes(evaluation, layer))
    return interval_chart(evaluation, layers, layout, notes)
