"""An agent's change to core memory, as its reviewer sees it and as approval carries it out."""

from difflib import unified_diff

from holdfast.core_memory.editing import AfterEdit, submit_edit
from holdfast.formats.core_edit import CoreEdit, version_of
from holdfast.model.errors import HoldfastError
from holdfast.model.proposals import Proposal
from holdfast.model.secrets import mask_secrets
from holdfast.model.text import decode
from holdfast.records.own_stores import from_base, own_store
from holdfast.store.changes import Change
from holdfast.store.places import read_file, safe_path
from holdfast.workspace import Workspace


def apply_proposal(workspace: Workspace, change: Change, proposal: Proposal, then: AfterEdit) -> None:
    """Make the change. Every check runs again, because the files and the settings may have moved on."""
    edit = CoreEdit.of(proposal)
    try:
        submit_edit(workspace, change, edit, then)
    except HoldfastError as error:
        if error.code != "CONFLICT":
            raise
        hint = f"reject {proposal.id}, and have the change made again on the file as it is now."
        raise HoldfastError("CONFLICT", f"{proposal.id} no longer applies: {error.message}", hint) from None


def proposal_diff(workspace: Workspace, proposal: Proposal) -> str:
    """What approving it would do to the file as it is now, as a unified diff."""
    edit = CoreEdit.of(proposal)
    try:
        store = own_store(workspace, edit.scope)
        data = read_file(safe_path(store.base, from_base(store, edit.path)))
    except HoldfastError as error:
        workspace.warn(error.code, f"{proposal.id} cannot be approved: {error.message}")
        return ""
    if edit.base not in (None, version_of(data)):
        workspace.warn("CONFLICT", f"{edit.path} has changed since {proposal.id} was proposed")
    if edit.to:
        return f"rename from {edit.path}\nrename to {edit.to}"
    old, new = (mask_secrets(text).splitlines() for text in (decode(data or b""), edit.text or ""))
    names = ("/dev/null" if data is None else edit.path, "/dev/null" if edit.text is None else edit.path)
    return "\n".join(unified_diff(old, new, *names, lineterm=""))
