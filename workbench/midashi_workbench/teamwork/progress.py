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

STATES = ("done", "skipped", "in progress", "not started")


@dataclass(frozen=True)
class Work:
    """One person's on one page."""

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
    def remarks(self) -> str:
        skips = [
            f"Skipped {layer}: {status.reason}"
            for layer, status in self.record.status.items()
            if status.state == "skipped"
        ]
        return " · ".join(filter(None, [self.problem, self.record.note, *skips]))


def work_of(dataset: Dataset, name: str, entries: Iterable[PageEntry]) -> list[Work]:
    works = []
    for entry in entries:
        try:
            record, problem = read_annotation(dataset, entry.id, name), ""
        except StoreError as error:
            record, problem = Annotation(text_sha256=entry.text_sha256), str(error)
        works.append(Work(name, entry, layers_to_mark(dataset, entry.id), record, problem))
    return works


def assigned_work(dataset: Dataset) -> dict[str, list[Work]]:
    task, entries = read_task(dataset), {entry.id: entry for entry in dataset.entries()}
    names = dict.fromkeys(
        [*task.people, *(name for row in task.assignments for name in row.people)]
    )
    return {
        name: work_of(dataset, name, (entries[id] for id in task.pages_of(name) if id in entries))
        for name in names
    }


def progress_table(by_person: dict[str, list[Work]]) -> Table:
    rows: list[list[Cell]] = []
    for name, works in by_person.items():
        counts = Counter(work.state for work in works)
        rows.append([name, len(works), *(counts[state] for state in STATES), time_spent(works)])
    return Table("Progress", ["Person", "Pages", *map(str.capitalize, STATES), "Time"], rows)


def remarks_table(by_person: dict[str, list[Work]], without: Collection[str] = ()) -> Table:
    rows = [
        [work.entry.id, work.name, work.remarks]
        for works in by_person.values()
        for work in works
        if work.remarks and work.entry.id not in without
    ]
    return Table("Notes", ["Page", "Person", "Note"], sorted(rows))


def gold_table(by_page: dict[str, list[PageLayer]]) -> Table:
    counts = Counter((s.status, s.layer) for found in by_page.values() for s in found)
    rows: list[list[Cell]] = [
        [state.capitalize(), *(counts[state, layer] for layer in LAYERS)]
        for state in sorted({state for state, _ in counts})
    ]
    return Table("Gold", ["Pages", *map(str.capitalize, LAYERS)], rows)


def time_spent(works: Sequence[Work]) -> str:
    seconds = round(sum(work.record.seconds for work in works))
    return f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def task_summary(dataset: Dataset, task: Task) -> str:
    assigned = sum(bool(assignees(dataset, entry.id)) for entry in dataset.entries())
    if not assigned:
        return f"No page of {dataset.name} is assigned."
    return (
        f"{assigned} of {len(dataset.entries())} pages are assigned, "
        f"{task.per_page} {'person' if task.per_page == 1 else 'people'} a page: "
        f"{', '.join(task.layers)}; {'blind' if task.blind else 'not blind'}; "
        f"proposals {'on' if task.proposals else 'off'}."
    )
