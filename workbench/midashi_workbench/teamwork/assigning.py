"""Share a dataset's pages out among people. A page that someone has begun stays theirs."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import permutations

from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi.structure import LAYERS
from midashi_workbench.store.annotations import authors, read_annotation
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.people import known_names, person_name
from midashi_workbench.store.tasks import Assignment, Task, is_finished, update_task
from midashi_workbench.translation import t

Teams = dict[str, list[str]]
"""The people of each page."""


def assign(dataset: Dataset, change: Callable[[Task], Task]) -> Task:
    """Change the task's settings or people, and move as few pages as keeps the loads even."""

    def reassigned(old: Task) -> Task:
        task = _checked(dataset, old, change(old))
        teams = _teams(dataset, task)
        rows = (Assignment(page, tuple(sorted(team))) for page, team in teams.items() if team)
        # Restored without its team, a page would take the first person's marks for gold.
        removed = {entry.id for entry in dataset.manifest.removed}
        dormant = (row for row in old.assignments if row.page in removed and task.people)
        return replace(task, assignments=(*rows, *dormant))

    return update_task(dataset, reassigned)


def _checked(dataset: Dataset, old: Task, task: Task) -> Task:
    known = [*old.people, *known_names(dataset.workspace)]
    names: list[str] = []
    for typed in task.people:
        if (name := person_name(typed, [*known, *names])) not in names:
            names.append(name)
    if not task.layers:
        raise MidashiError(t("Choose at least one layer."))
    if names and not 1 <= task.per_page <= len(names):
        raise MidashiError(
            t(
                "Each page cannot have {wanted} annotators when the task has {count}: {names}.",
                wanted=task.per_page,
                count=len(names),
                names=", ".join(names),
            )
        )
    layers = tuple(layer for layer in LAYERS if layer in task.layers)
    return replace(task, people=tuple(names), layers=layers)


def _teams(dataset: Dataset, task: Task) -> Teams:
    before = {assignment.page: assignment.people for assignment in task.assignments}
    wanted = [entry.id for entry in dataset.entries(task.split)][: task.first_pages]
    begun = {
        entry.id: _begun_by(dataset, task, entry.id, before.get(entry.id, ()))
        for entry in dataset.entries()
    }
    teams = {page: list(names) for page, names in begun.items() if page in before}
    for page in wanted:
        team = teams[page] = list(begun[page])
        staying = [n for n in before.get(page, ()) if n in task.people and n not in team]
        team += staying[: max(0, task.per_page - len(team))]
    if not task.people:
        return {}
    _fill(teams, wanted, task)
    _even_out(teams, begun, task.people)
    return teams


def _begun_by(dataset: Dataset, task: Task, page_id: str, assigned: Sequence[str]) -> list[str]:
    """Of those who have left the task, only finished work still counts."""
    return [
        name
        for name in authors(dataset, page_id)
        if name in task.people
        or (name in assigned and is_finished(read_annotation(dataset, page_id, name), task.layers))
    ]


def _fill(teams: Teams, pages: Sequence[str], task: Task) -> None:
    """With whoever has fewest pages, then with who has met this team least, so all pairs meet."""
    load = Counter(name for team in teams.values() for name in team)
    met = Counter(pair for team in teams.values() for pair in permutations(team, 2))
    for team in map(teams.__getitem__, pages):
        while len(team) < task.per_page:
            merits = {
                name: (load[name], sum(met[name, other] for other in team))
                for name in task.people
                if name not in team
            }
            name = min(merits, key=merits.__getitem__)
            met.update(pair for other in team for pair in ((name, other), (other, name)))
            load[name] += 1
            team.append(name)


def _even_out(teams: Teams, begun: Teams, people: Sequence[str]) -> None:
    """From the ends of the queues, which nobody is about to open."""
    load = Counter(name for team in teams.values() for name in team)
    for page, team in reversed(teams.items()):
        for name in sorted(set(team).difference(begun[page]), key=lambda name: (-load[name], name)):
            others = (other for other in people if other not in team)
            idlest = min(others, key=load.__getitem__, default=name)
            if load[name] - load[idlest] > 1:
                team[team.index(name)] = idlest
                load.update({name: -1, idlest: 1})
