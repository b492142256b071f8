"""The routes behind the Adjudicate screen."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from midashi.agreement.disputes import Dispute
from midashi.errors import MidashiError
from midashi.page import Page
from midashi.structure import LAYERS, AnyMark, Heading, Repeat, Span, spans_in
from midashi.wording import opening_of
from midashi_workbench.server import access
from midashi_workbench.server.context import viewer_of
from midashi_workbench.server.snapshots import requested_page
from midashi_workbench.teamwork.adjudicating import Adjudication
from midashi_workbench.teamwork.labels import status_label
from midashi_workbench.translation import t

QUOTED = 24


class DecisionRequest(msgspec.Struct, frozen=True):
    chosen: dict[str, str] = {}
    """The key of a version by that of its dispute."""
    save_inputs: str = ""
    """To save as gold: the digest of the marks that the curator has been looking at."""
    replacing: int | None = None


async def adjudicate(request: Request) -> Response:
    try:
        choices = msgspec.json.decode(await request.body() or b"{}", type=DecisionRequest)
    except msgspec.DecodeError as error:
        raise MidashiError(f"These are no decisions: {error}.") from None
    return JSONResponse(await run_in_threadpool(_answer, request, choices))


def _answer(request: Request, choices: DecisionRequest) -> dict[str, Any]:
    viewer, layer = viewer_of(request), request.path_params["layer"]
    access.require_curator(viewer)
    dataset, page_id = requested_page(request)
    access.require_answers(viewer, dataset, page_id)
    if layer not in LAYERS:
        raise MidashiError(f"There is no layer {layer}.")
    adjudication = Adjudication(dataset, page_id, layer)
    if request.method != "POST":
        return _outcome(adjudication) | _disputes(adjudication)
    adjudication.decide(
        (dispute, version)
        for dispute in adjudication.disputes
        if (wanted := choices.chosen.get(_key(dispute.bare)))
        for version in dispute.versions
        if _key(version.bare) == wanted
    )
    if choices.save_inputs:
        if choices.save_inputs != adjudication.marked.version:
            raise MidashiError(t("Someone's marks have changed. Reload; your decisions are kept."))
        adjudication.save(viewer.name, choices.replacing)
    return _outcome(adjudication)


def _key(marks: Iterable[AnyMark]) -> str:
    """Stands for a dispute or version in the browser. It is never stored."""
    return sha256(b"".join(sorted(map(msgspec.json.encode, marks)))).hexdigest()[:12]


def _outcome(adjudication: Adjudication) -> dict[str, Any]:
    replaced = adjudication.would_replace()
    return {
        "adjusted": [_quote(adjudication.votes.page, m.span) for m in adjudication.adjusted()],
        "saved": adjudication.is_saved(),
        "replaces": replaced and status_label(replaced),
        "revision": adjudication.marked.gold.revision,
    }


def _disputes(adjudication: Adjudication) -> dict[str, Any]:
    page, marked = adjudication.votes.page, adjudication.marked
    return {
        "inputs": marked.version,
        "waiting": marked.waiting_for,
        "notes": {name: record.note for name, record in marked.people.items() if record.note},
        "agreed": [_mark(page, mark) for mark in adjudication.agreed],
        "chosen": {_key(disputed): _key(taken) for disputed, taken in adjudication.chosen.items()},
        "disputes": [
            {
                "key": _key(dispute.bare),
                "span": dispute.span,
                "differences": _differences(dispute),
                "majority": dispute.majority and _key(dispute.majority.bare),
                "versions": [
                    {"key": _key(bare), "people": people, "marks": [_mark(page, m) for m in marks]}
                    for people, marks, bare in dispute.versions
                ],
            }
            for dispute in adjudication.disputes
        ],
    }


def _mark(page: Page, mark: AnyMark) -> dict[str, Any]:
    scope = mark.scope if isinstance(mark, Heading) and mark.scope != mark.span else None
    return {"spans": list(spans_in(mark)), "scope": scope, "text": _in_words(page, mark)}


def _in_words(page: Page, mark: AnyMark) -> str:
    if isinstance(mark, Repeat):
        first, last = (_quote(page, mark.blocks[index]) for index in (0, -1))
        count = len(mark.blocks)
        return t("{count} blocks, from {first} to {last}", count=count, first=first, last=last)
    if isinstance(mark, Heading):
        text = _quote(page, mark.span)
        heading = (
            t("Title {text}", text=text) if mark.kind == "title" else t("Item {text}", text=text)
        )
        if mark.scope == mark.span:
            return t("{heading}, with nothing under it", heading=heading)
        if mark.scope:
            last = _last_line(page, mark.scope)
            return t("{heading}, with a scope down to {last}", heading=heading, last=last)
        return heading
    if len(lines := page.lines_in(mark.span)) > 1:
        first, last = _quote(page, page.lines[lines[0]].span), _last_line(page, mark.span)
        return t("{count} lines, from {first} to {last}", count=len(lines), first=first, last=last)
    return _quote(page, mark.span)


def _differences(dispute: Dispute) -> list[Span]:
    """The starts and ends that only some versions have, which may lie far down the page."""
    edges = [
        {
            edge
            for mark in version.marks
            for start, end in (*spans_in(mark), getattr(mark, "scope", None) or mark.span)
            for edge in ((start, start + 1), (end - 1, end))
        }
        for version in dispute.versions
        if version.people
    ]
    return sorted(set.union(*edges) - set.intersection(*edges))


def _quote(page: Page, span: Span) -> str:
    return t("“{text}”", text=opening_of(page, span, QUOTED))


def _last_line(page: Page, span: Span) -> str:
    lines = page.lines_in(span)
    return _quote(page, page.lines[lines[-1]].span if lines else span)


ROUTES = [Route("/api/adjudicate/{dataset}/{page}/{layer}", adjudicate, methods=["GET", "POST"])]
