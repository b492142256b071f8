"""The routes behind the Adjudicate screen."""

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

QUOTED = 24


class Choices(msgspec.Struct, frozen=True):
    chosen: dict[str, str] = {}
    save_inputs: str = ""
    """To save as gold: the digest of the marks that the curator has been looking at."""
    replacing: int | None = None


async def adjudicate(request: Request) -> Response:
    try:
        choices = msgspec.json.decode(await request.body() or b"{}", type=Choices)
    except msgspec.DecodeError as error:
        raise MidashiError(f"These are no decisions: {error}.") from None
    return JSONResponse(await run_in_threadpool(_answer, request, choices))


def _answer(request: Request, choices: Choices) -> dict[str, Any]:
    viewer, layer = viewer_of(request), request.path_params["layer"]
    access.require_curator(viewer)
    dataset, page_id = requested_page(request)
    access.require_answers(viewer, dataset, page_id)
    if layer not in LAYERS:
        raise MidashiError(f"There is no layer {layer}.")
    case = Adjudication(dataset, page_id, layer)
    if request.method != "POST":
        return _outcome(case) | _disputes(case)
    case.decide(choices.chosen)
    if choices.save_inputs:
        if choices.save_inputs != case.standing.version:
            raise MidashiError("Someone's marks have changed. Reload; your decisions are kept.")
        case.save(viewer.name, choices.replacing)
    return _outcome(case)


def _outcome(case: Adjudication) -> dict[str, Any]:
    return {
        "adjusted": [_quote(case.ballot.page, mark.span) for mark in case.adjusted()],
        "saved": case.is_saved(),
        "replaces": case.would_replace(),
        "revision": case.standing.gold.revision,
    }


def _disputes(case: Adjudication) -> dict[str, Any]:
    page, standing = case.ballot.page, case.standing
    return {
        "inputs": standing.version,
        "people": list(standing.answers),
        "waiting": standing.waiting_for,
        "notes": {name: r.note for name, r in standing.people.items() if r.note},
        "agreed": [_mark(page, mark) for mark in case.agreed],
        "chosen": case.chosen,
        "disputes": [
            {
                "key": dispute.key,
                "span": dispute.span,
                "differences": _differences(dispute),
                "versions": [
                    {"key": key, "people": people, "marks": [_mark(page, m) for m in marks]}
                    for key, people, marks in dispute.versions
                ],
            }
            for dispute in case.disputes
        ],
    }


def _mark(page: Page, mark: AnyMark) -> dict[str, Any]:
    scope, text = None, _quote(page, mark.span)
    if isinstance(mark, Heading):
        text = f"{mark.kind.capitalize()} {text}"
        if mark.scope == mark.span:
            text += ", with nothing under it"
        elif scope := mark.scope:
            text += f", with a scope down to {_last_line(page, scope)}"
    elif isinstance(mark, Repeat):
        first, last = (_quote(page, mark.blocks[index]) for index in (0, -1))
        text = f"{len(mark.blocks)} blocks, from {first} to {last}"
    elif len(lines := page.lines_in(mark.span)) > 1:
        text = f"{len(lines)} lines from {_quote(page, page.lines[lines[0]].span)}"
    return {"spans": list(spans_in(mark)), "scope": scope, "text": text}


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
    return f"“{opening_of(page, span, QUOTED)}”"


def _last_line(page: Page, span: Span) -> str:
    lines = page.lines_in(span)
    return _quote(page, page.lines[lines[-1]].span if lines else span)


ROUTES = [Route("/api/adjudicate/{dataset}/{page}/{layer}", adjudicate, methods=["GET", "POST"])]
