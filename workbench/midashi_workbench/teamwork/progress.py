"""How far each person has come, and what they have noted on the way."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from midashi.reporting.table import Cell, Table
from midashi.structure import LAYERS, Layer
from midashi_workbench.store.annotations import Annotation, read_annotation
from midashi_workbench.store.datasets import Dataset, PageEntry
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.gold_status import PageLayer
from midashi_workbench.store.tasks import Task, assignees, is_finished, layers_to_mark, read_task
from midashi_workbench.teamwork.labels import layer_label, status_label
from midashi_workbench.translation import N_, t, tn

STATES = N_("done"), N_("skipped"), N_("in progress"), N_("not started")


@dataclass(frozen=True)
class PageProgress:
    """How far one person has come on one page."""

    name: str
    entry: PageEntry
    layers: tuple[Layer, ...]
    record: Annotation
    problem: str = ""
    """Why the record could not be read."""

    @property
    def state(self) -> str:
        states = {self.record.state(layer) for layer in self.layers}
        if is_finished(self.record, self.layers):
            return "done" if "done" in states else "skipped"
        return "not started" if states == {"not started"} else "in progress"

    @property
    def next_layer(self) -> Layer | None:
        """The first that is begun and unfinished, else the first that is still to begin."""
        due = [layer for layer in self.layers if not is_finished(self.record, (layer,))]
        return min(due, key=lambda layer: self.record.state(layer) != "in progress", default=None)

    @property
    def remarks(self) -> str:
        skips = [
            t("{layer} skipped: {reason}", layer=layer_label(layer), reason=status.reason)
            for layer, status in self.record.status.items()
            if status.state == "skipped"
        ]
        return " · ".join(filter(None, [self.problem, self.record.note, *skips]))


def progress_of(dataset: Dataset, name: str, entries: Iterable[PageEntry]) -> list[PageProgress]:
    pages = []
    for entry in entries:
        try:
            record, problem = read_annotation(dataset, entry.id, name), ""
        except StoreError as error:
            record, problem = Annotation(text_sha256=entry.text_sha256), str(error)
        layers = layers_to_mark(dataset, entry.id)
        if not assignees(dataset, entry.id):  # A layer that came later reopens no page.
            layers = tuple(layer for layer in layers if layer in (*record.layers, *record.status))
        pages.append(PageProgress(name, entry, layers, record, problem))
    return pages


def assigned_to(dataset: Dataset, name: str) -> list[PageProgress]:
    """In the order of their queue."""
    own = read_task(dataset).pages_of(name)
    entries = {entry.id: entry for entry in dataset.entries()} if own else {}
    return progress_of(dataset, name, (entries[id] for id in own if id in entries))


def team_progress(dataset: Dataset) -> dict[str, list[PageProgress]]:
    task = read_task(dataset)
    names = [*task.people, *(name for row in task.assignments for name in row.people)]
    return {name: assigned_to(dataset, name) for name in dict.fromkeys(names)}


def progress_table(by_person: dict[str, list[PageProgress]]) -> Table:
    rows: list[list[Cell]] = []
    for name, pages in by_person.items():
        counts = Counter(page.state for page in pages)
        rows.append([name, len(pages), *(counts[state] for state in STATES), time_spent(pages)])
    states = (t(state).capitalize() for state in STATES)
    return Table(t("Progress"), [t("Person"), t("Pages"), *states, t("Time")], rows)


def remarks_table(by_person: dict[str, list[PageProgress]], without: Collection[str] = ()) -> Table:
    rows = [
        [page.entry.id, page.name, page.remarks]
        for pages in by_person.values()
        for page in pages
        if page.remarks and page.entry.id not in without
    ]
    return Table(t("Notes"), [t("Page"), t("Person"), t("Note")], sorted(rows))


def gold_table(by_page: dict[str, list[PageLayer]]) -> Table:
    counts = Counter((s.status, s.layer) for found in by_page.values() for s in found)
    rows: list[list[Cell]] = [
        [status_label(state).capitalize(), *(counts[state, layer] for layer in LAYERS)]
        for state in sorted({state for state, _ in counts})
    ]
    return Table(t("Gold"), [t("Pages"), *map(layer_label, LAYERS)], rows)


def time_spent(pages: Sequence[PageProgress]) -> str:
    seconds = round(sum(page.record.seconds for page in pages))
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def task_summary(dataset: Dataset, task: Task) -> str:
    assigned = sum(bool(assignees(dataset, entry.id)) for entry in dataset.entries())
    if not assigned:
        return t("No page of {dataset} is assigned.", dataset=dataset.name)
    return t(
        "{assigned} of {all} pages are assigned, {people} a page: {layers}; {blind}; {proposals}.",
        assigned=assigned,
        all=len(dataset.entries()),
        people=tn("{count} person", "{count} people", task.per_page),
        layers=", ".join(map(layer_label, task.layers)).lower(),
        blind=t("blind") if task.blind else t("not blind"),
        proposals=t("proposals on") if task.proposals else t("proposals off"),
    )
