"""A finished search as a heat map and curves. A click on either selects a `cell`."""

from math import isnan
from typing import cast

import altair as alt

from midashi.systems.grid_search import shown
from midashi_workbench.evaluation.tuning.report import colour_range, defined
from midashi_workbench.evaluation.tuning.search import Tuning


def heat_map(tuning: Tuning, chosen: int | None = None) -> alt.LayerChart:
    """The first two parameters; each square is the best over any others."""
    axes = tuning.search.grid.searched
    down, across = list(axes)[:2]
    points = _best_points(tuning, [down, across])
    values = [point["value"] for point in points if isinstance(point["value"], float)]
    low, high = colour_range(values)
    base = alt.Chart(alt.Data(values=points)).encode(  # type: ignore[no-untyped-call]
        alt.X("b:O", title=across, sort=list(map(shown, axes[across]))).axis(
            orient="top", labelAngle=0, labelOverlap=True
        ),
        alt.Y("a:O", title=down, sort=list(map(shown, axes[down]))).axis(
            labelOverlap=True, labelFlush=False
        ),
        tooltip=_tooltip(tuning),
        description="name:N",
    )
    scale = alt.Scale(scheme="blues", domain=[low, high], clamp=True)
    squares = base.mark_rect(cursor="pointer").encode(
        alt.Color("value:Q", scale=scale, legend=None)
    )
    dark = alt.datum.value > low + 0.6 * (high - low)
    numbers = base.mark_text(fontSize=11, cursor="pointer", aria=False).encode(
        alt.Text("value:Q", format=".3f"),
        color=alt.when(dark).then(alt.value("white")).otherwise(alt.value("#10243e")),
    )
    marked = tuning.surface.best if chosen is None else chosen
    frame = base.mark_rect(fill=None, stroke="#f08c00", strokeWidth=3, aria=False)
    layers = [squares.add_params(_picker()), frame.transform_filter(alt.datum.cell == marked)]
    if len(axes[across]) <= 16 and len(axes[down]) <= 30:
        layers.insert(1, numbers)
    height = min(600, 24 * len(axes[down]) + 60)
    return cast(alt.LayerChart, alt.layer(*layers).properties(width=640, height=height))


def curve(tuning: Tuning, parameter: str, chosen: int | None = None) -> alt.LayerChart:
    """The best figure at each value of one parameter."""
    order = list(map(shown, tuning.search.grid.axes[parameter]))
    base = alt.Chart(alt.Data(values=_best_points(tuning, [parameter]))).encode(  # type: ignore[no-untyped-call]
        alt.X("a:O", title=parameter, sort=order).axis(labelAngle=0, labelOverlap=True),
        alt.Y("value:Q", title=tuning.search.metric.label).scale(zero=False),
    )
    marked = alt.datum.cell == (tuning.surface.best if chosen is None else chosen)
    dots = base.mark_circle(size=110, opacity=1, cursor="pointer").encode(
        color=alt.when(marked).then(alt.value("#f08c00")).otherwise(alt.value("#3b7dd8")),
        tooltip=_tooltip(tuning),
        description="name:N",
    )
    line = base.mark_line(color="#3b7dd8", aria=False)
    chart: alt.LayerChart = (line + dots.add_params(_picker())).properties(width=640, height=300)
    return chart


def main_chart(tuning: Tuning, chosen: int | None = None) -> alt.LayerChart:
    first, *others = tuning.search.grid.searched
    return heat_map(tuning, chosen) if others else curve(tuning, first, chosen)


def _best_points(tuning: Tuning, parameters: list[str]) -> list[dict[str, object]]:
    grid, values = tuning.search.grid, tuning.surface.values
    best: dict[tuple[str, ...], int] = {}
    for cell, settings in enumerate(grid.cells):
        place = tuple(shown(settings[name]) for name in parameters)
        if place not in best or values[cell] > values[best[place]] or isnan(values[best[place]]):
            best[place] = cell
    return [
        dict(zip("ab", place, strict=False))
        | {"cell": cell, "name": tuning.search.cell_name(cell), "value": defined(values[cell])}
        for place, cell in best.items()
    ]


def _picker() -> alt.Parameter:
    return alt.selection_point("picked", fields=["cell"], toggle=False)


def _tooltip(tuning: Tuning) -> list[alt.Tooltip]:
    label = tuning.search.metric.label
    return [alt.Tooltip("name:N", title="Cell"), alt.Tooltip("value:Q", title=label, format=".3f")]
