"""Every route beside Streamlit's own."""

from starlette.routing import BaseRoute

from midashi_workbench.server import adjudication, annotating, inspection, messages, snapshots

ROUTES: list[BaseRoute] = [
    *snapshots.ROUTES,
    *messages.ROUTES,
    *annotating.ROUTES,
    *inspection.ROUTES,
    *adjudication.ROUTES,
]
