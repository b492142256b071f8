"""A finished search as tables."""

from math import isnan

from midashi import __version__
from midashi.reporting.table import Table
from midashi.systems.grid_search import shown
from midashi.wording import counted
from midashi_workbench.evaluation.answers import name_with_settings
from midashi_workbench.evaluation.digests import code_digest, digest
from midashi_workbench.evaluation.notes import scoring_rule, signature_line
from midashi_workbench.evaluation.tuning.search import Tuning


def tuning_tables(tuning: Tuning) -> list[Table]:
    return [winner_table(tuning), grid_table(tuning)]


def winner_table(tuning: Tuning) -> Table:
    search, surface = tuning.search, tuning.surface
    if search.folds:
        tuned_on = "Closed set" if tuning.selection.split else "All pages"
        columns = [f"{tuned_on} (tuned on)", "Pages", f"Cross-validated, {search.folds} folds"]
    else:
        columns = ["Closed set (tuned on)", "Closed pages"]
        columns += [] if tuning.selection.split else ["Open set", "Open pages"]
    current = {name: search.grid.system.settings[name] for name in search.grid.axes}
    cells = {search.cell_name(surface.best): surface.best}
    if current in search.grid.cells:
        cells[search.system] = search.grid.cells.index(current)
    rows = []
    for name, held_out in tuning.held_out.items():
        value = defined(surface.values[cells[name]]) if name in cells else None
        label = f"{name}, untuned" if name == search.system else name
        if value is not None or not tuning.selection.split:
            rows.append([label, value, len(tuning.pages), *held_out][: len(columns) + 1])
    title = f"Best of {counted(len(search.grid.cells), 'cell')}: {search.metric.label} "
    title += scoring_rule(search.matching, search.average)
    return Table(title, ["System", *columns], rows, warnings(tuning), _signature(tuning))


def warnings(tuning: Tuning) -> list[str]:
    search, surface = tuning.search, tuning.surface
    notes = []
    if edges := search.grid.edges(surface.best):
        notes.append(
            f"The best cell is on the grid's edge in {' and '.join(edges)}: "
            "a better one may lie outside."
        )
    if surface.ties:
        notes.append(
            f"The best ties with {counted(surface.ties, 'other cell')}. The first is taken."
        )
    open_set = [entry for entry in tuning.selection.entries if entry.split == "open"]
    held_out = tuning.pages if search.folds else open_set
    if seen := sum(search.grid.system.has_seen(entry.text_sha256) for entry in held_out):
        notes.append(f"{search.system} was trained or tuned on {seen} of the held-out pages.")
    notes += tuning.selection.notes
    return notes + [f"{page}: {problem}" for page, problem in tuning.problems.items()]


def grid_table(tuning: Tuning) -> Table:
    """A matrix for two parameters, otherwise a row a cell."""
    search, values = tuning.search, list(map(defined, tuning.surface.values))
    axes = search.grid.searched
    if len(axes) == 2:
        (down, row_values), (across, column_values) = axes.items()
        width = len(column_values)
        columns = [f"{down} \\ {across}", *map(shown, column_values)]
        rows = [[shown(v), *values[i * width : (i + 1) * width]] for i, v in enumerate(row_values)]
    else:
        columns = [*axes, search.metric.label]
        rows = [
            [*(shown(cell[name]) for name in axes), value]
            for cell, value in zip(search.grid.cells, values, strict=True)
        ]
    return Table(grid_title(tuning), columns, rows, signature=_signature(tuning))


def grid_title(tuning: Tuning) -> str:
    search = tuning.search
    pages = "all pages" if search.folds and not tuning.selection.split else "the closed set"
    return f"{search.metric.label} on {pages} {scoring_rule(search.matching, search.average)}"


def pages_table(tuning: Tuning, cell: int) -> Table:
    """The pages that this cell serves worst, against their own best, come first."""
    by_page = tuning.surface.by_page
    rows = [
        (entry.id, float(values[cell]), max(v for v in values.tolist() if not isnan(v)))
        for entry, values in zip(tuning.pages, by_page, strict=True)
        if not isnan(values[cell])
    ]
    rows.sort(key=lambda row: row[1] - row[2])
    columns = ["Page", "This cell", "Its best"]
    return Table("Pages, the worst served first", columns, rows)


def defined(value: float) -> float | None:
    return None if isnan(value) else float(value)


def _signature(tuning: Tuning) -> str:
    search = tuning.search
    facts = {
        "midashi": __version__,
        "code": code_digest()[:8],
        "dataset": search.dataset.name,
        "matching": search.matching,
        "average": search.average,
        "gold": tuning.gold_digest[:8],
        "split": digest([(e.id, e.site, e.split) for e in search.dataset.entries()])[:8],
        "system": name_with_settings(search.system, search.grid.system.settings | search.ranges),
    }
    return signature_line(facts)
