"""The canvas's messages, in the viewer's language."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from midashi_workbench.server.snapshots import json_response
from midashi_workbench.translation import catalogue, language


def messages(request: Request) -> Response:
    return json_response(catalogue(language.get()))


ROUTES = [Route("/api/messages", messages)]
