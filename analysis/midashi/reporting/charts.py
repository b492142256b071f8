"""The heat map, and any chart as a file."""

from collections.abc import Mapping, Sequence
from typing import cast

import altair as alt

from midashi.errors import MidashiError

CHART_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
HIGHLIGHT = "#f08c00"
PNG_DOTS_PER_INCH = 300


def chart_file(chart: alt.TopLevelMixin, suffix: str = "svg") -> bytes:
    """Self-contained. Give the chart a width: there is no container to take one from."""
    import vl_convert

    with alt.data_transformers.enable("default", max_rows=None):
        spec = chart.to_dict()
    if suffix == "svg":
        return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]).encode()
    if suffix == "pdf":
        return vl_convert.vegalite_to_pdf(spec, allowed_base_urls=[])
    if suffix == "png":
        return vl_convert.vegalite_to_png(spec, ppi=PNG_DOTS_PER_INCH, allowed_base_urls=[])
    raise MidashiError(f"There is no chart format {suffix}. Use {', '.join(CHART_TYPES)}.")


def heat_map(
    squares: Sequence[Mapping[str, object]],
    axes: tuple[str, str],
    label: str,
    number_format: str,
    framed: int | None = None,
) -> alt.LayerChart:
    """Each square has its `row`, `column`, `value`, `name` and `cell`, which a click picks.

    `axes` names the rows and the columns, which stand in the order of their first squares.
    """
    rows, columns = ([*dict.fromkeys(str(s[key]) for s in squares)] for key in ("row", "column"))
    values = sorted(value for square in squares if isinstance(value := square["value"], float))
    # The worst fifth is left out: cells that collapse would use up the whole range of colour.
    low, high = values[len(values) // 5], values[-1]
    base = alt.Chart({"values": list(squares)}).encode(
        alt.X("column:O", title=axes[1], sort=columns).axis(
            orient="top", labelAngle=0, labelOverlap=True
        ),
        alt.Y("row:O", title=axes[0], sort=rows).axis(labelOverlap=True, labelFlush=False),
        tooltip=cell_tooltip(label, number_format),
        description="name:N",
    )
    scale = alt.Scale(scheme="blues", domain=[low, high], clamp=True)
    fills = base.mark_rect(cursor="pointer").encode(alt.Color("value:Q", scale=scale, legend=None))
    layers = [fills.add_params(cell_picker())]
    if len(columns) <= 16 and len(rows) <= 30:
        dark = alt.datum.value > low + 0.6 * (high - low)
        numbers = base.mark_text(fontSize=11, cursor="pointer", aria=False).encode(
            alt.Text("value:Q", format=number_format),
            color=alt.when(dark).then(alt.value("white")).otherwise(alt.value("#10243e")),
        )
        layers.append(numbers.transform_filter(alt.datum.value != 0))
    if framed is not None:
        frame = base.mark_rect(fill=None, stroke=HIGHLIGHT, strokeWidth=3, aria=False)
        layers.append(frame.transform_filter(alt.datum.cell == framed))
    height = min(600, 24 * len(rows) + 60)
    return cast(alt.LayerChart, alt.layer(*layers).properties(width=640, height=height))


def cell_picker() -> alt.Parameter:
    return alt.selection_point("picked", fields=["cell"], toggle=False)


def cell_tooltip(label: str, number_format: str = ".3f") -> list[alt.Tooltip]:
    value = alt.Tooltip("value:Q", title=label, format=number_format)
    return [alt.Tooltip("name:N", title="Cell"), value]
