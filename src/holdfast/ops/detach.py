"""Stop using an attached store, or decline one that the settings name. The source itself is not touched."""

from typing import Annotated

from holdfast.core_memory.attaching import ShownAttachment, remove_attachment, shown_attachment
from holdfast.git.remotes import absolute
from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.requests import Positional, WriteRequest
from holdfast.model.shape import Doc
from holdfast.ops.attach import AttachResult
from holdfast.ops.operation import PEOPLE, Effect, operation
from holdfast.store.attached_stores import shown_source
from holdfast.workspace import Workspace


class Detach(WriteRequest):
    source: Annotated[str, Positional("NAME"), Doc("The attachment's name, or its folder or address.")]


@operation(effect=Effect.WRITE, actors=PEOPLE, example="holdfast detach handbook")
def detach(workspace: Workspace, request: Detach) -> AttachResult:
    source, known = absolute(request.source, workspace.cwd), workspace.attachments.accepted()
    found = [shown_attachment(scope, each) for scope, each in known if each.is_named(request.source, source)]
    if not found and source in workspace.attachments.offered():
        remove_attachment(workspace, None, source)
        return AttachResult([ShownAttachment(shown_source(source), "detached")], workspace.dry_run)
    if not found:
        hint = did_you_mean(request.source, [each.name for _, each in known]) + "`holdfast attach` lists them."
        raise HoldfastError("NOT_FOUND", f"{shown_source(request.source)} is not attached", hint)
    for each in found:
        remove_attachment(workspace, each.scope, each.source)
    return AttachResult([each.replace(status="detached") for each in found], workspace.dry_run)
