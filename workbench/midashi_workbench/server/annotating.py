"""The routes of the Annotate screen. `author` in the query says whose marks are meant."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.structure import LAYERS, Layer, Structure
from midashi_workbench.editing.context import EditContext
from midashi_workbench.editing.outline import OutlineRow, outline
from midashi_workbench.editing.proposals import proposals
from midashi_workbench.editing.rules import require_on_page
from midashi_workbench.editing.saving import REFUSED, ConflictError, EditBatch, save_batch
from midashi_workbench.editing.suggestions import with_suggestions
from midashi_workbench.editing.whose_marks import gold_author, gold_uses, usual_author
from midashi_workbench.evaluation.answers import answer
from midashi_workbench.server import access
from midashi_workbench.server.context import Viewer, served, viewer_of
from midashi_workbench.server.snapshots import json_response, requested_page
from midashi_workbench.store.annotations import (
    GOLD,
    Annotation,
    Status,
    authors,
    read_annotation,
    revising,
)
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.gold import adopt_gold
from midashi_workbench.store.guideline import guideline_version
from midashi_workbench.store.open_set import fit_to_suggest
from midashi_workbench.store.provenance import in_words
from midashi_workbench.store.renaming import find_dataset
from midashi_workbench.store.systems import display_names, system_names
from midashi_workbench.store.tasks import assignees, layers_to_mark
from midashi_workbench.translation import t

LISTED_PAGES = 60
Parsed = TypeVar("Parsed")


class Query(msgspec.Struct, frozen=True):
    author: str = ""
    layer: Layer = "headings"
    start: int = 0
    end: int = 0
    revision: int = -1
    system: str = ""
    search: str = ""
    near: str = ""


@dataclass(frozen=True)
class Visit:
    """A viewer at one author's marks on one page, which they may at least read."""

    viewer: Viewer
    dataset: Dataset
    page_id: str
    author: str
    query: Query
    answers: dict[str, Structure] = field(default_factory=dict)
    """By system, so that all of one request sees the same suggestions."""

    @classmethod
    def of(cls, request: Request, *, opening: bool = False) -> "Visit":
        viewer, query = viewer_of(request), _query(request)
        dataset, page_id = requested_page(request)
        author = query.author or _usual_author(viewer, dataset, page_id)
        access.require_marks(viewer, dataset, page_id, author, write=False)
        if author == GOLD and not opening:
            access.require_curator(viewer)  # Its history names people, and holds earlier drafts.
        if opening and query.author == GOLD and viewer.role == "curator":
            author = gold_author(dataset, page_id, query.layer)
        return cls(viewer, dataset, page_id, author, query)

    @property
    def page(self) -> Page:
        return self.dataset.page(self.page_id)

    @property
    def oversees(self) -> bool:
        """The viewer may know of others' marks on the page."""
        curator = self.viewer.role == "curator"
        return curator and not access.is_blind(self.viewer, self.dataset, self.page_id)

    @property
    def context(self) -> EditContext:
        place = self.viewer, self.dataset, self.page_id
        suggest = self.suggest if access.may_see_suggestions(*place) else None
        return EditContext(self.page, access.may_use_proposals(*place), suggest)

    def suggest(self, system: str) -> Structure:
        if not access.may_see_suggestions(self.viewer, self.dataset, self.page_id):
            raise access.ForbiddenError(t("Suggestions are off in this task."))
        if system not in system_names(self.dataset.workspace):
            raise MidashiError(t("There is no system {name}.", name=system))
        if system not in self.answers:
            place = self.dataset, self.page_id
            self.answers[system] = fit_to_suggest(*place, answer(*place, system))
        return self.answers[system]

    def require_write(self, author: str) -> None:
        access.require_marks(self.viewer, self.dataset, self.page_id, author, write=True)

    def read(self) -> Annotation:
        return read_annotation(self.dataset, self.page_id, self.author)

    def shown(self, record: Annotation) -> dict[str, object]:
        """A record as the screen needs it, with the suggestions of the system in the query."""
        marks, context, system = record.marks, self.context, self.query.system
        place = self.dataset, self.page_id, self.author
        try:
            suggested, problem = (self.suggest(system).layers if system else ()), ""
        except MidashiError as error:
            suggested, problem = (), str(error)

        def rows(layer: Layer) -> list[OutlineRow]:
            if layer not in suggested:
                return outline(context.page, marks, layer)
            rows = outline(context.page, with_suggestions(context, record, layer, system), layer)
            stored = {heading.span: heading.scope for heading in marks.headings or ()}
            for row in rows if layer == "headings" else ():
                row.scope = stored.get(row.span, row.scope)
            return rows

        return {
            "dataset": self.dataset.name,
            "revision": record.revision,
            "status": record.status,
            "note": record.note,
            "provenance": in_words(record.provenance) if self.oversees else "",
            "uses": gold_uses(*place, record) if self.oversees else {},
            "rows": {layer: rows(layer) for layer in LAYERS},
            "suggestions": {"system": system, "layers": suggested, "problem": problem},
            "scored": {**dict.fromkeys(LAYERS, marks.scored), "content": marks.visible},
            "limited": {
                "headings": marks.titles_only,
                "repeats": marks.main_repeat_only,
                "content": marks.content_text is not None,
            },
        }


def list_pages(request: Request) -> Response:
    """Part of the viewer's queue with its statuses: the matches of a search, or near a page."""
    viewer, query = viewer_of(request), _query(request)
    dataset = find_dataset(served().workspace, request.path_params["dataset"])
    words = query.search.casefold()
    queue = access.queue(viewer, dataset)
    found = [entry for entry in queue if words in f"{entry.id} {entry.title}".casefold()]
    near = next((index for index, entry in enumerate(found) if entry.id == query.near), 0)
    first = max(0, min(near - LISTED_PAGES // 4, len(found) - LISTED_PAGES))

    def statuses(page_id: str) -> dict[Layer, Status] | None:
        """Of the layers that the page is to be marked on, and of any others that are begun."""
        own = query.author == viewer.name
        author = viewer.name if own else _usual_author(viewer, dataset, page_id)
        try:
            record = read_annotation(dataset, page_id, author)
        except StoreError:
            return None
        due = layers_to_mark(dataset, page_id) if assignees(dataset, page_id) else record.layers
        return dict.fromkeys(due, Status()) | record.status

    listed = found[first : first + LISTED_PAGES]
    pages = [{"id": e.id, "title": e.title, "status": statuses(e.id)} for e in listed]
    return json_response({"pages": pages, "found": len(found)})


def open_page(request: Request) -> Response:
    """A record that cannot be read comes as a `problem`, so that the other pages stay in reach."""
    visit = Visit.of(request, opening=True)
    viewer, dataset, page_id, context = visit.viewer, visit.dataset, visit.page_id, visit.context
    entry = dataset.entry(page_id)
    queue = [entry.id for entry in access.queue(viewer, dataset)]
    at = queue.index(page_id)
    others = [GOLD, *authors(dataset, page_id)] if visit.oversees else []
    systems = system_names(dataset.workspace) if context.suggest else []
    labels = display_names(dataset.workspace)
    # Pages that were imported before stylesheets were counted have only the addresses.
    missing_sheets = entry.missing_sheets or sum(".css" in name for name in entry.missing_assets)
    opened: dict[str, object] = {
        "title": entry.title,
        "text_sha256": entry.text_sha256,
        "text_length": entry.text_length,
        "missing_sheets": missing_sheets,
        "lines": [(line.start, line.end) for line in context.page.lines],
        "position": (at + 1, len(queue)),
        "previous": queue[at - 1] if at else None,
        "next": queue[at + 1] if at + 1 < len(queue) else None,
        "author": visit.author,
        "authors": list(dict.fromkeys([viewer.name, *others, visit.author])),
        "layers": LAYERS if visit.author == GOLD else layers_to_mark(dataset, page_id),
        "proposing": context.proposing,
        "systems": {name: labels.get(name, name) for name in systems},
    }
    try:
        opened["record"] = visit.shown(visit.read())
        visit.require_write(visit.author)
    except StoreError as error:
        opened["problem"] = t(
            "This page's marks cannot be read. Other pages still work. {cause}", cause=error
        )
    except access.ForbiddenError:
        opened["read_only"] = True
    return json_response(opened)


def save_edits(request: Request, body: bytes) -> Response:
    visit = Visit.of(request)
    visit.require_write(visit.author)
    batch = _checked(lambda: msgspec.json.decode(body, type=EditBatch))
    try:
        record, refusals = save_batch(
            visit.dataset,
            visit.page_id,
            visit.author,
            batch,
            visit.context,
            editor=visit.viewer.name,
            guideline=guideline_version(visit.dataset),
        )
    except ConflictError as error:
        return json_response({"error": str(error), "stored": error.stored}, 409)
    return json_response({"record": visit.shown(record), "refusals": refusals})


async def receive_edits(request: Request) -> Response:
    return await run_in_threadpool(save_edits, request, await request.body())


def read_record(request: Request) -> Response:
    """Null if the record is still at the revision in the query."""
    visit = Visit.of(request)
    record, named = visit.read(), request.path_params["dataset"]
    is_known = record.revision == visit.query.revision and named == visit.dataset.name
    return json_response(None if is_known else visit.shown(record))


def offers(request: Request) -> Response:
    """For a selection: its steps along the element tree, and what is proposed at a revision."""
    visit = Visit.of(request)
    query, context = visit.query, visit.context
    span = query.start, query.end
    require_on_page(context.page, span)
    with revising(visit.dataset, visit.page_id, visit.author) as draft:
        marks = (draft.revision(query.revision) or draft.current).marks
    proposed = proposals(context.page, marks, query.layer, span) if context.proposing else []
    return json_response({"ladder": context.index.ladder(span), "proposals": proposed})


def history(request: Request) -> Response:
    """The newest revision first."""
    visit = Visit.of(request)
    with revising(visit.dataset, visit.page_id, visit.author) as draft:
        revisions = [revision for revision in draft.history() if revision.summary != REFUSED]
    return json_response(revisions[::-1])


def adopt(request: Request) -> Response:
    visit = Visit.of(request)
    visit.require_write(GOLD)
    adopt_gold(visit.dataset, visit.page_id)
    return json_response({})


def _usual_author(viewer: Viewer, dataset: Dataset, page_id: str) -> str:
    alone = viewer.role == "curator" and not served().shared
    return usual_author(dataset, page_id, viewer.name) if alone else viewer.name


def _query(request: Request) -> Query:
    return _checked(lambda: msgspec.convert(dict(request.query_params), Query, strict=False))


def _checked(parse: Callable[[], Parsed]) -> Parsed:
    try:
        return parse()
    except msgspec.DecodeError as error:
        raise MidashiError(f"The request is not understood: {error}") from None


_PAGE = "/api/annotate/{dataset}/{page}"
ROUTES = [
    Route("/api/annotate/{dataset}", list_pages),
    Route(_PAGE, open_page),
    Route(f"{_PAGE}/record", read_record),
    Route(f"{_PAGE}/edits", receive_edits, methods=["POST"]),
    Route(f"{_PAGE}/offers", offers),
    Route(f"{_PAGE}/history", history),
    Route(f"{_PAGE}/adopt", adopt, methods=["POST"]),
]
