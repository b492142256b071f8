"""What the canvas loads: its own modules, and snapshots in which nothing can run or connect."""

from collections.abc import Callable
from hashlib import sha256
from pathlib import Path

import msgspec
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from midashi.page import SCREEN_WIDTH
from midashi_workbench.importing.loose_pages import loose_dataset
from midashi_workbench.importing.snapshot import opened_snapshot, opening_style
from midashi_workbench.server import access
from midashi_workbench.server.context import served, viewer_of
from midashi_workbench.store.datasets import Dataset
from midashi_workbench.store.files import StoreError
from midashi_workbench.store.renaming import find_dataset

CANVAS_FOLDER = Path(__file__).parents[1] / "canvas"
_CANVAS_TYPES = {".js": "text/javascript", ".css": "text/css"}

SNAPSHOT_POLICY = (
    "default-src 'none'; img-src data:; font-src data:; style-src 'unsafe-inline' data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'; sandbox allow-same-origin"
)


def requested_page(request: Request) -> tuple[Dataset, str]:
    """The `{dataset}` and `{page}` of a route's path, if the viewer may open that page."""
    name, page_id = request.path_params["dataset"], request.path_params["page"]
    if name.startswith("~"):  # Uploaded to be looked at, and in no dataset of the workspace.
        access.require_curator(viewer_of(request))
        dataset = loose_dataset(name)
    else:
        dataset = find_dataset(served().workspace, name)
    access.require_page(viewer_of(request), dataset, page_id)
    return dataset, dataset.entry(page_id).id


def snapshot(request: Request) -> Response:
    dataset, page_id = requested_page(request)
    path = dataset.snapshot_path(page_id)
    if not path.is_file():
        raise StoreError(f"{path} is missing. Import the page again.")
    style = opening_style(dataset.page(page_id))
    version = dataset.entry(page_id).snapshot_sha256 + style
    policy = {"Content-Security-Policy": SNAPSHOT_POLICY, "X-DNS-Prefetch-Control": "off"}
    return _cached(
        request, version, lambda: opened_snapshot(path.read_bytes(), style), "text/html", policy
    )


def canvas_file(request: Request) -> Response:
    for path in CANVAS_FOLDER.iterdir():
        if path.name == request.path_params["name"] and path.suffix in _CANVAS_TYPES:
            version = f"{path.stat().st_mtime_ns} {path.stat().st_size}"
            return _cached(request, version, path.read_bytes, _CANVAS_TYPES[path.suffix], {})
    return Response(status_code=404)


async def screen(request: Request) -> Response:
    """The canvas lays pages out at the width for which their styles were read."""
    return Response(f"export const SCREEN_WIDTH = {SCREEN_WIDTH};", media_type=_CANVAS_TYPES[".js"])


async def token(request: Request) -> Response:
    """Other sites can ask for this but not read it."""
    return JSONResponse({"token": served().token}, headers={"Cache-Control": "no-store"})


def _delivery_headers() -> dict[str, str]:
    """On loopback, compressing only takes time."""
    return {} if served().shared else {"Content-Encoding": "identity"}


def json_response(content: object, status: int = 200) -> Response:
    headers = {"Cache-Control": "no-store", **_delivery_headers()}
    return Response(msgspec.json.encode(content), status, headers, "application/json")


def _cached(
    request: Request,
    version: str,
    read: Callable[[], bytes],
    media_type: str,
    headers: dict[str, str],
) -> Response:
    """The browser may keep it, but asks each time whether this version still stands."""
    headers = headers | {"Cache-Control": "private, no-cache", "X-Content-Type-Options": "nosniff"}
    headers |= {"ETag": f'"{sha256(version.encode()).hexdigest()}"', **_delivery_headers()}
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return Response(status_code=304, headers=headers)
    return Response(read(), headers=headers, media_type=media_type)


ROUTES = [
    Route("/snapshot/{dataset}/{page}", snapshot),
    Route("/canvas/screen.js", screen),
    Route("/canvas/{name}", canvas_file),
    Route("/api/token", token),
]
