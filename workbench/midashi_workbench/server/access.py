"""Which pages and marks a viewer may see or change. Routes and screens all ask here."""

from midashi.errors import MidashiError
from midashi_workbench.server.context import Viewer
from midashi_workbench.store import sightings, tasks
from midashi_workbench.store.annotations import GOLD
from midashi_workbench.store.datasets import Dataset, PageEntry, dataset_names
from midashi_workbench.store.tasks import assignees, read_task, readable_tasks
from midashi_workbench.store.workspace import Workspace
from midashi_workbench.translation import t


class ForbiddenError(MidashiError):
    """The viewer may not do this."""


def queue(viewer: Viewer, dataset: Dataset) -> list[PageEntry]:
    """The pages that the viewer may open: their own in order, then, for a curator, the rest."""
    assigned = read_task(dataset).pages_of(viewer.name)
    if viewer.role != "curator" and not assigned:
        raise ForbiddenError(t("No page of {dataset} is assigned to you.", dataset=dataset.name))
    entries = {entry.id: entry for entry in dataset.entries()}
    own = [entries.pop(id) for id in assigned if id in entries]
    return [*own, *entries.values()] if viewer.role == "curator" else own


def visible_datasets(viewer: Viewer, workspace: Workspace) -> list[str]:
    """Screens open on the first, which is the demo only until there is another."""
    if viewer.role == "curator":
        return sorted(dataset_names(workspace), key="demo".__eq__)
    return [name for name, task in readable_tasks(workspace).items() if task.pages_of(viewer.name)]


def is_blind(viewer: Viewer, dataset: Dataset, page_id: str) -> bool:
    """In a blind task an annotator always is; a curator, until they finish a page of theirs."""
    if viewer.role != "curator":
        return read_task(dataset).blind
    return tasks.is_blind(dataset, page_id, viewer.name)


def require_curator(viewer: Viewer) -> None:
    if viewer.role != "curator":
        raise ForbiddenError(t("Only a curator may do this."))


def require_page(viewer: Viewer, dataset: Dataset, page_id: str) -> None:
    """Raise unless the viewer may open the page."""
    if viewer.role != "curator" and viewer.name not in assignees(dataset, page_id):
        raise ForbiddenError(t("Page {page} is not assigned to you.", page=page_id))


def require_answers(viewer: Viewer, dataset: Dataset, page_id: str) -> None:
    """Raise unless the viewer may see the page's gold and systems' output; note that they do."""
    require_page(viewer, dataset, page_id)
    if not is_blind(viewer, dataset, page_id):
        sightings.note_sighting(dataset, viewer.name, [page_id])
    elif viewer.role == "curator":
        raise ForbiddenError(
            t(
                "Page {page} is yours in a blind task, so you see only your own marks until you "
                "have finished it.",
                page=page_id,
            )
        )
    else:
        raise ForbiddenError(
            t("Page {page} is yours in a blind task, so you see only your own marks.", page=page_id)
        )


def require_marks(
    viewer: Viewer, dataset: Dataset, page_id: str, author: str, *, write: bool
) -> None:
    """Raise unless the viewer may read, or write, this author's marks on the page."""
    require_page(viewer, dataset, page_id)
    if author == viewer.name:
        return
    if write and author != GOLD:
        raise ForbiddenError(t("Only {name} may change these marks.", name=author))
    if write or author != GOLD:
        require_curator(viewer)
    require_answers(viewer, dataset, page_id)


def may_see_suggestions(viewer: Viewer, dataset: Dataset, page_id: str) -> bool:
    if people := assignees(dataset, page_id):
        return not read_task(dataset).blind and (viewer.role == "curator" or viewer.name in people)
    return viewer.role == "curator" and not is_blind(viewer, dataset, page_id)


def may_use_proposals(viewer: Viewer, dataset: Dataset, page_id: str) -> bool:
    return read_task(dataset).proposals or not assignees(dataset, page_id)
