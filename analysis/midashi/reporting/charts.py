"""Charts as files."""

import altair as alt


def chart_svg(chart: alt.TopLevelMixin) -> bytes:
    """A self-contained SVG. Give the chart a width: there is no container to take one from."""
    from vl_convert import vegalite_to_svg

    with alt.data_transformers.enable("default", max_rows=None):
        return vegalite_to_svg(chart.to_dict(), allowed_base_urls=[]).encode()
