"""Every route beside Streamlit's own."""

from starlette.routing import BaseRoute

from midashi_workbench.server import (
    adjudication,
    annotating,
    inspection,
    messages,
    sign_in,
    snapshots,
)

ROUTES: list[BaseRoute] = [
    *sign_in.ROUTES,
    *snapshots.ROUTES,
    *messages.ROUTES,
    *annotating.ROUTES,
    *inspection.ROUTES,
    *adjudication.ROUTES,
]
