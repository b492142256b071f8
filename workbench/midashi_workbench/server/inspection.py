"""The Inspect screen's route, which answers while a slider moves."""

from functools import lru_cache
from threading import Lock

import msgspec
from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from midashi.errors import MidashiError
from midashi.page import Page
from midashi.structure import Span
from midashi.systems import load_system
from midashi.systems.learned.explanation import explain
from midashi.systems.repeats.method import RepeatFinder, page_for
from midashi.systems.repeats.parameters import RepeatParameters
from midashi_workbench.evaluation import inspection
from midashi_workbench.server import access, snapshots
from midashi_workbench.server.context import served, viewer_of
from midashi_workbench.store.systems import base_name, find_system

_REPORTS = {
    "lines": inspection.lines_report,
    "repeats": inspection.repeats_report,
    "headings": inspection.headings_report,
}
_one_search_at_a_time = Lock()
_explained = lru_cache(maxsize=2)(explain)


def report(request: Request) -> Response:
    """The query holds the method's settings and, for an alignment, the lines of `a` and `b`."""
    access.require_curator(viewer_of(request))
    dataset, page_id = snapshots.requested_page(request)
    access.require_answers(viewer_of(request), dataset, page_id)
    page, step = dataset.page(page_id), request.path_params["step"]
    settings = dict(request.query_params)
    if step == "learned":
        workspace, name = served().workspace, settings.get("system", "learned")
        if base_name(workspace, name) != "learned":
            raise MidashiError(f"{name} is not learned, or a system trained from it.")
        system = find_system(workspace, name)
        system(page, layers=())  # One that can no longer run says why.
        explanations, question = _explained(page, system.model), settings.get("question", "")
        return snapshots.json_response(inspection.learned_report(page, explanations, question))
    blocks = settings.pop("a", ""), settings.pop("b", "")
    system = load_system("distance" if step == "distance" else "repeats")
    parameters = system.with_settings(settings).parameters
    if step == "distance":
        return snapshots.json_response(inspection.distance_report(page, parameters))
    with _one_search_at_a_time:
        page, finder = _finder(page, replace(parameters, threshold=0.0))
        threshold = parameters.threshold
        if step in _REPORTS:
            return snapshots.json_response(_REPORTS[step](page, finder, threshold))
        return snapshots.json_response(
            inspection.alignment_report(finder, threshold, *map(_lines, blocks))
        )


@lru_cache(maxsize=4)
def _finder(page: Page, parameters: RepeatParameters) -> tuple[Page, RepeatFinder]:
    page = page_for(page, parameters.separators)
    return page, RepeatFinder(page.lines, parameters)


def _lines(text: str) -> Span:
    try:
        return msgspec.json.decode(f"[{text}]", type=Span)
    except msgspec.DecodeError:
        raise MidashiError("Give each block's first and last line as whole numbers.") from None


ROUTES = [Route("/api/inspect/{dataset}/{page}/{step}", report)]
