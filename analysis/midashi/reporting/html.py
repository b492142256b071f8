"""A table as HTML, for screens and reports."""

from collections.abc import Mapping
from html import escape

from midashi.reporting.table import CellAddress, Table

SCROLLING_ROWS = 30
MAX_ROWS = 2000
SHORT_TEXT = 24
"""A column with no longer text, such as one of names or times, is never wrapped."""


def html_table(table: Table, links: Mapping[CellAddress, str] | None = None) -> str:
    """A `<figure>` for `TABLE_CSS`. `links` has the addresses of cells."""
    header, rows, numeric = table.readable()
    short = [max(map(len, texts)) <= SHORT_TEXT for texts in zip(header, *rows, strict=True)]
    aligns = [
        " class=number" if is_number else " class=short" * is_short
        for is_number, is_short in zip(numeric, short, strict=True)
    ]
    best = table.best_cells()

    def cell(row: int, column: int) -> str:
        text, place = escape(rows[row][column]), (row, header[column])
        if place in best:
            text = f"<b>{text}</b>"
        if address := (links or {}).get(place):
            text = f'<a href="{escape(address)}">{text}</a>'
        return f"<td{aligns[column]}>{text}</td>"

    head = "".join(f"<th{a}>{escape(name)}</th>" for a, name in zip(aligns, header, strict=True))
    # Where the first column groups the rows, a rule parts the groups.
    firsts = [row[0] for row in rows]
    ruled = {n for n in range(1, len(rows)) if firsts[n] != firsts[n - 1]}
    ruled = ruled if len(ruled) + 1 == len(set(firsts)) <= len(rows) / 2 else set()
    body = "".join(
        f"<tr{' class=ruled' * (row in ruled)}>"
        f"{''.join(cell(row, column) for column in range(len(header)))}</tr>"
        for row in range(min(len(rows), MAX_ROWS))
    )
    long = len(rows) > SCROLLING_ROWS
    cut = f" The first {MAX_ROWS:,} are shown." * (len(rows) > MAX_ROWS)
    notes = f"<p>{len(rows):,} rows.{cut}</p>" * long
    notes += "".join(f"<p>{escape(note)}</p>" for note in table.notes)
    if table.signature:
        notes += f"<details><summary>Signature</summary>{escape(table.signature)}</details>"
    return (
        f'<figure class="results"><figcaption>{escape(table.title)}</figcaption>'
        f"<div{' class=long' * long}>"
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
        f"{notes}</figure>"
    )


TABLE_CSS = """
.results { margin: 0 0 1rem; --rule: color-mix(in srgb, currentColor 55%, transparent); }
.results figcaption { font-weight: 600; font-size: 1.05rem; margin-bottom: .35rem; }
.results > div { overflow: auto; width: fit-content; max-width: 100%; }
.results .long { max-height: 62vh; }
.results .long th { position: sticky; top: 0; background: var(--st-background-color, Canvas);
  box-shadow: inset 0 -1px var(--rule); }
.results table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums;
  border-block: 1.5px solid var(--rule); }
.results th { font-weight: 600; border-bottom: 1px solid var(--rule); vertical-align: bottom; }
.results th, .results td { padding: .22rem .7rem; text-align: left; }
.results .ruled { border-top: 1px solid color-mix(in srgb, currentColor 18%, transparent); }
.results td.number, .results .short { white-space: nowrap; }
.results .number { text-align: right; }
.results tbody tr:hover { background: color-mix(in srgb, currentColor 6%, transparent); }
.results a { color: inherit; text-decoration: underline dotted; text-underline-offset: .2em; }
.results a:hover { text-decoration-style: solid; }
.results p, .results details { font-size: .8rem; opacity: .75; margin: .25rem 0 0; max-width: 60rem;
  overflow-wrap: anywhere; }
.results summary { cursor: pointer; }
@media (width < 1100px) {
  .results table { font-size: .85rem; }
  .results th, .results td { padding-inline: .4rem; }
}
"""
