"""What every route and screen knows: the workspace being served, and who is asking."""

from dataclasses import dataclass

from starlette.requests import HTTPConnection

from midashi_workbench.store.people import Role, find_invitation
from midashi_workbench.store.workspace import Workspace

INVITATION_HEADER = "x-midashi-invitation"
"""Set by the gate alone, to tell Streamlit's screens whose connection they serve."""


@dataclass(frozen=True)
class Viewer:
    name: str
    role: Role


@dataclass(frozen=True)
class Served:
    workspace: Workspace
    token: str
    """Every request to /api that changes something must send it as `X-Midashi-Token`."""
    local_viewer: Viewer | None
    """The one user of a server on loopback. None when the server is shared."""
    public_url: str = ""
    """The origin at which a proxy serves it, if one does."""

    @property
    def shared(self) -> bool:
        return self.local_viewer is None

    def viewer(self, secret_sha256: str) -> Viewer | None:
        """The local user, or on a shared server whoever holds this invitation now."""
        if self.local_viewer:
            return self.local_viewer
        invitation = find_invitation(self.workspace, secret_sha256)
        return Viewer(invitation.name, invitation.role) if invitation else None


_served: list[Served] = []


def set_served(served: Served) -> None:
    _served[:] = [served]


def served() -> Served:
    """A process serves one site: Streamlit's runtime is global too."""
    return _served[0]


def viewer_of(request: HTTPConnection) -> Viewer:
    viewer: Viewer = request.state.viewer
    return viewer
