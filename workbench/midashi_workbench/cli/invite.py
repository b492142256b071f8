from pathlib import Path
from typing import get_args

import click

from midashi.errors import MidashiError
from midashi_workbench.cli.confirming import can_ask, confirm, yes_option
from midashi_workbench.cli.options import choice, workspace_option
from midashi_workbench.cli.terminal import note, print_row
from midashi_workbench.server.sign_in import checked_address, invitation_link
from midashi_workbench.store import people
from midashi_workbench.store.workspace import Workspace


@click.command()
@click.argument("name", required=False)
@choice("--role", get_args(people.Role), "Default: the role they have, else annotator.")
@click.option("--revoke", is_flag=True, help="End their link and their open sessions.")
@click.option(
    "--url", metavar="URL", help="The workbench's address. Default: where it was last shared."
)
@yes_option
@workspace_option
def command(
    name: str | None,
    role: people.Role | None,
    revoke: bool,
    url: str | None,
    yes: bool,
    workspace: Path,
) -> None:
    """It ends their earlier link. With no NAME, lists who is invited."""
    store = Workspace(workspace)
    if name is None:
        if revoke or role:
            raise MidashiError("Name the person, as in: midashi invite NAME --role annotator")
        for invitation in people.invitations(store):
            print_row(invitation.name, invitation.role, invitation.date)
        return

    name = people.person_name(name, people.known_names(store))
    if revoke:
        people.revoke(store, name)
        note(f"{name} is signed out and their link is void. Their marks stay.")
        return

    address = checked_address(url) if url else people.shared_address(store)
    earlier = next((i.role for i in people.invitations(store) if i.name == name), None)
    role = role or earlier or "annotator"
    if earlier and not yes and can_ask():
        confirm(f"{name} is already invited, as {earlier}. Void their link for one as {role}?")
    secret = people.invite(store, name, role)
    print_row(invitation_link(address or "http://localhost:8501", secret))
    void = " Their earlier link is void." if earlier else ""
    note(f"This link signs {name} in as {role} to {store.root}. It is shown only once.{void}")
    if not address:
        note("The workspace has not been shared yet: put its address before /join.")
