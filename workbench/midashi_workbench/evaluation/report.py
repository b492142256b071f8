"""One HTML file with an evaluation's tables, chart and diffs.

It holds pages' text only, never their markup, so it has nothing to run or to fetch.
"""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.reporting.charts import chart_file
from midashi.reporting.html import TABLE_CSS, html_table
from midashi.reporting.table import Table
from midashi.scoring import Outcome
from midashi.scoring.outcomes import has_mutual_partner
from midashi.structure import Layer, Span
from midashi.wording import counted, opening_of
from midashi_workbench.evaluation.chart import whole_chart
from midashi_workbench.evaluation.errors import QUOTE_LENGTH
from midashi_workbench.evaluation.layout import Layout
from midashi_workbench.evaluation.notes import problems
from midashi_workbench.evaluation.page_scores import locating_scorer, unplaced_text
from midashi_workbench.evaluation.results import Evaluation, ScoredPage
from midashi_workbench.evaluation.tables import in_order, layer_tables, summary_table

PAGES_PER_SYSTEM = 20
ROWS_PER_PAGE = 300
CONTEXT_LENGTH = 50

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width">"""

_CSS = """
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 68rem; margin: auto; padding: 1rem; }
h2 { margin-top: 2.5rem; } img { max-width: 100%; }
small { opacity: .7; } summary { cursor: pointer; }
.diff { width: 100%; table-layout: fixed; border-collapse: collapse; margin: .5rem 0 1rem; }
.diff th { text-align: left; border-bottom: 1px solid gray; }
.diff th, .diff td { padding: .2rem .5rem; vertical-align: top; overflow-wrap: anywhere; }
.diff .Fa { background: #d1242f22; border-left: 3px dashed #d1242f; }
.diff .Miss { background: #8046d922; border-left: 4px double #8046d9; }
.diff i { font-style: normal; opacity: .55; }
.diff mark { color: inherit; background: #e0c00044; }
.diff .Hit, .diff .Perfect { border-left: 3px solid #12813f; }
"""


def html_report(evaluation: Evaluation, layout: Layout) -> bytes:
    title = escape(f"Evaluation on {evaluation.dataset.name}")
    manifest = evaluation.dataset.manifest
    chart = b64encode(chart_file(whole_chart(evaluation, layout))).decode()
    parts = [_HEAD, f"<title>{title}</title><style>{TABLE_CSS}{_CSS}</style><h1>{title}</h1>"]
    about = filter(None, [manifest.description, manifest.credit, *problems(evaluation)])
    parts += [f"<p>{escape(text)}</p>" for text in about]
    parts.append(f'<img alt="Metrics with intervals" src="data:image/svg+xml;base64,{chart}">')
    parts.append(html_table(summary_table(evaluation, layout)))
    for layer in evaluation.layers:
        parts.append(f"<h2>{layer.title()}</h2>")
        parts += map(html_table, in_order(layer_tables(evaluation, layout, layer)))
        for system in evaluation.systems_on(layer):
            parts += _diffs(evaluation, system, layer)
    return "\n".join(parts).encode()


def _diffs(evaluation: Evaluation, system: str, layer: Layer) -> Iterator[str]:
    def errors(page: ScoredPage) -> int:
        return sum(page.by_system[system].error_counts[layer].values())

    name = escape(evaluation.labels[system])
    wrong = sorted(filter(errors, evaluation.pages_of(system, layer)), key=errors, reverse=True)
    cut = f"; the {PAGES_PER_SYSTEM} with most follow" if len(wrong) > PAGES_PER_SYSTEM else ""
    yield (
        f"<details><summary><b>{name}</b> against gold "
        f"<small>errors on {counted(len(wrong), 'page')}{cut}</small></summary><blockquote>"
    )
    for scored in wrong[:PAGES_PER_SYSTEM]:
        entry = scored.entry
        page, outcomes = _page_outcomes(evaluation, scored, system, layer)
        rows = _rows(page, outcomes)
        yield (
            f"<details><summary>{escape(entry.title or entry.id)} <small>{escape(entry.id)}, "
            f"{entry.split}, {counted(errors(scored), 'error')}</small></summary>"
            f'<table class="diff"><tr><th>{name}<th>Gold{"".join(rows)}</table></details>'
        )
    if cut:
        rest = [
            (page.entry.id, page.entry.split, errors(page), _kinds(page, system, layer))
            for page in wrong[PAGES_PER_SYSTEM:]
        ]
        yield html_table(Table("The other pages", ["Page", "Set", "Errors", "Kinds"], rest))
    yield "</blockquote></details>"


def _page_outcomes(
    evaluation: Evaluation, scored: ScoredPage, system: str, layer: Layer
) -> tuple[Page, list[Outcome]]:
    dataset, entry = evaluation.dataset, scored.entry
    gold = evaluation.gold(entry.id).by_layer
    if layer not in gold:
        raise MidashiError(f"The gold of {entry.id} has just changed. Evaluate again.")
    page = dataset.page(entry.id)
    judge = locating_scorer(page, gold[layer], layer, evaluation.matching)
    if scored.by_system[system].failure:
        return page, judge.missed()
    return page, judge.outcomes(evaluation.source(system).for_page(entry).compute(page))


def _kinds(page: ScoredPage, system: str, layer: Layer) -> str:
    counts = Counter(page.by_system[system].error_counts[layer])
    return ", ".join(f"{marks} {kind}" for kind, marks in counts.most_common())


def _rows(page: Page, outcomes: Sequence[Outcome]) -> list[str]:
    """Marks in page order, each beside its partner. A long page keeps only its errors."""
    pairs = []
    for index, outcome in enumerate(outcomes):
        pair = {outcome.side: outcome}
        if outcome.partner is not None and has_mutual_partner(outcomes, index):
            if outcome.partner < index:
                continue
            pair[outcomes[outcome.partner].side] = outcomes[outcome.partner]
        if outcome.verdict != "not scored":
            pairs.append(pair)
    shown = pairs
    if len(pairs) > ROWS_PER_PAGE:
        shown = [pair for pair in pairs if any(o.error for o in pair.values())][:ROWS_PER_PAGE]
    rows = [f"<tr>{_cell(page, p.get('answer'))}{_cell(page, p.get('reference'))}" for p in shown]
    left_out = len(pairs) - len(shown)
    return rows + [f"<tr><td>and {counted(left_out, 'more row')}"] * bool(left_out)


def _cell(page: Page, outcome: Outcome | None) -> str:
    if outcome is None:
        return "<td>"
    verdict = f'<td class="{outcome.verdict}"><b>{outcome.verdict}</b>'
    if not outcome.error:
        blocks = f"{len(outcome.spans)} blocks: " * (len(outcome.spans) > 1)
        return f"{verdict} {blocks}{escape(opening_of(page, outcome.spans[0], QUOTE_LENGTH))}"
    blocks = (
        counted(len(outcome.spans), "block") if outcome.spans[1:] and not outcome.reason else ""
    )
    remarks = " · ".join(filter(None, [outcome.error, blocks, outcome.reason]))
    text = escape(unplaced_text(outcome)) or _in_context(page, outcome.mark.span)
    return f"{verdict} <small>{escape(remarks)}</small><br>{text}"


def _in_context(page: Page, span: Span) -> str:
    """Both ends of a mark with the text beyond them, so that a wrong boundary can be seen."""

    def quote(start: int, end: int) -> str:
        return escape(page.quote((max(start, 0), min(end, len(page.text)))))

    (start, end), reach = span, CONTEXT_LENGTH
    marked = (
        quote(start, end)
        if end - start <= 3 * reach
        else (f"{quote(start, start + reach)} … {quote(end - reach, end)}")
    )
    before, after = quote(start - reach, start), quote(end, end + reach)
    return f"<i>{before}</i> <mark>{marked or '(image)'}</mark> <i>{after}</i>"
