"""Who is invited to a shared server. Only the hash of each link's secret is kept, out of git."""

import secrets
import unicodedata
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from midashi.errors import MidashiError
from midashi_workbench.store.annotations import GOLD
from midashi_workbench.store.files import Record, checked_name, read_record, reporting, write_record
from midashi_workbench.store.tasks import readable_tasks
from midashi_workbench.store.workspace import Workspace

Role = Literal["annotator", "curator"]


class Invitation(Struct, frozen=True):
    name: str
    role: Role
    secret_sha256: str
    date: str


class _People(Record, frozen=True):
    address: str = ""
    """Where the workspace was last shared, for the links of later invitations."""
    invitations: tuple[Invitation, ...] = ()


def person_name(typed: str, known: Iterable[str] = ()) -> str:
    """A valid name, spelt as in `known`: to some file systems Aiko and aiko are one file."""
    name = checked_name(unicodedata.normalize("NFC", typed.strip()), "a person")
    if _folded(name) == GOLD:
        raise MidashiError(f"No person can be named {name}: the gold is stored under that name.")
    return next((other for other in known if _folded(other) == _folded(name)), name)


def invitations(workspace: Workspace) -> tuple[Invitation, ...]:
    return _read(workspace).invitations


def known_names(workspace: Workspace) -> list[str]:
    """Everyone who is invited, is in a task or has marks in the workspace."""
    at_work = {path.stem for path in workspace.annotations.glob("*/*/*.json")} - {GOLD}
    at_work.update(name for task in readable_tasks(workspace).values() for name in task.people)
    invited = [invitation.name for invitation in invitations(workspace)]
    return [*invited, *sorted(at_work.difference(invited))]


def invite(workspace: Workspace, name: str, role: Role) -> str:
    """Return the secret of a new invitation, which ends any earlier one of that person."""
    secret = secrets.token_urlsafe(32)
    today = datetime.now(UTC).date().isoformat()
    new = Invitation(name, role, secret_hash(secret), today)
    _update(workspace, lambda people: replace(people, invitations=(*_but(people, name), new)))
    return secret


def revoke(workspace: Workspace, name: str) -> None:
    """The person's marks and assignments stay."""

    def without(people: _People) -> _People:
        if _but(people, name) == people.invitations:
            names = ", ".join(invitation.name for invitation in people.invitations) or "nobody"
            raise MidashiError(f"{name} has no invitation. Invited: {names}.")
        return replace(people, invitations=_but(people, name))

    _update(workspace, without)


def find_invitation(workspace: Workspace, secret_sha256: str) -> Invitation | None:
    """Read afresh each time, so that revoking takes effect at once."""
    return next((i for i in invitations(workspace) if i.secret_sha256 == secret_sha256), None)


def secret_hash(secret: str) -> str:
    """A secret of 256 random bits needs no salt and no slow hash."""
    return sha256(secret.encode()).hexdigest()


def link_token(workspace: Workspace) -> str:
    """The secret of a server that is not shared. It outlasts restarts, and only we can read it."""
    path = workspace.hidden / "token"
    with workspace.lock(), reporting(f"use {path}"):
        path.touch(0o600)
        if not path.read_text("utf-8").strip():
            path.write_text(secrets.token_urlsafe(32), "utf-8")
        return path.read_text("utf-8").strip()


def shared_address(workspace: Workspace) -> str:
    return _read(workspace).address


def remember_address(workspace: Workspace, address: str) -> None:
    _update(workspace, lambda people: replace(people, address=address))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


def _but(people: _People, name: str) -> tuple[Invitation, ...]:
    return tuple(i for i in people.invitations if _folded(i.name) != _folded(name))


def _path(workspace: Workspace) -> Path:
    return workspace.hidden / "people.json"


def _read(workspace: Workspace) -> _People:
    return read_record(_path(workspace), _People) or _People()


def _update(workspace: Workspace, change: Callable[[_People], _People]) -> None:
    with workspace.lock():
        write_record(_path(workspace), change(_read(workspace)))
