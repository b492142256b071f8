"""Each system's metrics, with their intervals."""

from collections.abc import Sequence
from textwrap import wrap

import altair as alt

from midashi.structure import Layer
from midashi_workbench.evaluation.comparison import INTERVALS_NOTE, across_sites, estimates
from midashi_workbench.evaluation.layout import Layout
from midashi_workbench.evaluation.notes import all_notes, scoring_rule
from midashi_workbench.evaluation.results import Evaluation

NOTE_WIDTH = 120


def metrics_chart(
    evaluation: Evaluation, layers: Sequence[Layer], layout: Layout, columns: int, width: int
) -> alt.FacetChart:
    layout = across_sites(layout)
    values = [row._asdict() for layer in layers for row in estimates(evaluation, layer, layout)]
    base = alt.Chart().encode(
        alt.Y("system:N", title=None, sort=list(evaluation.labels.values())).axis(
            labelLimit=width * 2 // 3
        ),
        alt.Color("group:N", title=None).scale(scheme="tableau10").legend(orient="top", columns=4),
        yOffset="group:N",
    )
    axis = alt.X("value:Q", title=None).scale(domain=(0, 1)).axis(tickCount=5, grid=True)
    intervals = base.mark_rule(strokeWidth=2).encode(alt.X("low:Q", title=None), x2="high:Q")
    points = base.mark_point(filled=True, size=60, opacity=1).encode(
        axis, tooltip=["system:N", "group:N", alt.Tooltip("value:Q", format=".3f")]
    )
    order = list(dict.fromkeys(value["metric"] for value in values))
    groups = len({value["group"] for value in values})
    chart: alt.FacetChart = (
        alt.layer(intervals, points, data={"values": values})
        .properties(width=width, height=alt.Step(max(9, 18 // max(groups, 1))))
        .facet(alt.Facet("metric:N", title=None, sort=order), columns=columns)
        .resolve_scale(x="independent", y="independent")
    )
    return chart


def whole_chart(evaluation: Evaluation, layout: Layout) -> alt.FacetChart:
    """A file stands alone, so it has intervals, and the notes of the tables."""
    chart = metrics_chart(evaluation, evaluation.layers, layout._replace(statistics=True), 2, 280)
    title = f"{evaluation.dataset.name} {scoring_rule(evaluation.matching, layout.average)}"
    notes = [INTERVALS_NOTE, *all_notes(evaluation)]
    lines = [line for note in notes for line in wrap(note, NOTE_WIDTH)]
    return chart.properties(title=alt.Title(title, subtitle=lines))
