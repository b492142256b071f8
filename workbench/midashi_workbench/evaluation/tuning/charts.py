"""A finished search as a heat map and curves. A click on either selects a `cell`."""

from math import isnan

import altair as alt

from midashi.reporting.charts import HIGHLIGHT, cell_picker, cell_tooltip, heat_map
from midashi.systems.grid_search import shown
from midashi_workbench.evaluation.tuning.report import defined, grid_title
from midashi_workbench.evaluation.tuning.search import Tuning

BLUE = "#3b7dd8"


def main_chart(tuning: Tuning, cell: int) -> alt.LayerChart:
    """Over the first two parameters; each square is the best over any others."""
    down, *others = tuning.search.grid.searched
    if others:
        points = _best_points(tuning, [down, others[0]])
        chart = heat_map(points, (down, others[0]), tuning.search.metric.label, ".3f", cell)
    else:
        chart = curve(tuning, down, cell)
    return chart.properties(title=grid_title(tuning))


def curve(tuning: Tuning, parameter: str, cell: int) -> alt.LayerChart:
    """The metric's best at each value of one parameter."""
    order, label = list(map(shown, tuning.search.grid.axes[parameter])), tuning.search.metric.label
    base = alt.Chart({"values": _best_points(tuning, [parameter])}).encode(
        alt.X("row:O", title=parameter, sort=order).axis(labelAngle=0, labelOverlap=True),
        alt.Y("value:Q", title=label).scale(zero=False),
    )
    dots = base.mark_circle(size=110, opacity=1, cursor="pointer").encode(
        color=alt.when(alt.datum.cell == cell)
        .then(alt.value(HIGHLIGHT))
        .otherwise(alt.value(BLUE)),
        tooltip=cell_tooltip(label),
        description="name:N",
    )
    line = base.mark_line(color=BLUE, aria=False)
    chart: alt.LayerChart = (line + dots.add_params(cell_picker())).properties(
        width=640, height=300
    )
    return chart


def _best_points(tuning: Tuning, parameters: list[str]) -> list[dict[str, object]]:
    grid, values = tuning.search.grid, tuning.surface.values
    best: dict[tuple[str, ...], int] = {}
    for cell, settings in enumerate(grid.cells):
        place = tuple(shown(settings[name]) for name in parameters)
        if place not in best or values[cell] > values[best[place]] or isnan(values[best[place]]):
            best[place] = cell
    return [
        dict(zip(("row", "column"), place, strict=False))
        | {"cell": cell, "name": tuning.search.cell_name(cell), "value": defined(values[cell])}
        for place, cell in best.items()
    ]
