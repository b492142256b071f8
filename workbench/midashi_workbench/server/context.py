"""What every route and screen knows: the workspace being served, and who is asking."""

from collections import Counter
from dataclasses import dataclass, field

from starlette.requests import HTTPConnection

from midashi_workbench.store.people import Role, find_invitation, secret_hash
from midashi_workbench.store.workspace import Workspace

SECRET_HEADER = "x-midashi-secret-sha256"
LANGUAGE_HEADER = "x-midashi-language"
"""These two are set by the gate alone, to tell Streamlit's screens whose connection they serve."""


@dataclass(frozen=True)
class Viewer:
    name: str
    role: Role


@dataclass(frozen=True)
class Owner:
    """The one user of a server that is not shared."""

    name: str
    token: str
    """The secret in the link that `midashi app` prints."""
    single_use: set[str] = field(default_factory=set)
    """Stand-ins for the token on a browser's command line, which other accounts can read."""


@dataclass(frozen=True)
class Served:
    workspace: Workspace
    token: str
    """Every request to /api that changes something must send it as `X-Midashi-Token`."""
    owner: Owner | None
    """None when the server is shared, and everyone needs an invitation."""
    public_url: str = ""
    """The origin at which a proxy serves it, if one does."""
    sign_outs: Counter[str] = field(default_factory=Counter)
    """By the secret's hash. Each one ends the websockets that were opened before it."""

    @property
    def shared(self) -> bool:
        return self.owner is None

    def viewer(self, secret_sha256: str) -> Viewer | None:
        """Whoever holds this secret now."""
        if self.owner:
            is_owner = secret_sha256 == secret_hash(self.owner.token)
            return Viewer(self.owner.name, "curator") if is_owner else None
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
