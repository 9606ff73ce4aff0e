"""Use another owner's store, read-only: a folder, a git address or a hub. With no source, list the attachments.

A git source is copied, and is fetched again only when you attach it again or give --update. A hub is asked at each
search, and needs a token: set HOLDFAST_HUB_TOKEN for this one command.
"""

import os
from typing import Annotated, Literal

from holdfast.core_memory.attaching import ShownAttachment, add_attachment, shown_attachment, update_attachment
from holdfast.model.attachments import TOKEN_VARIABLE
from holdfast.model.errors import HoldfastError
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.shape import Doc
from holdfast.ops.operation import PEOPLE, Effect, operation
from holdfast.store.attached_stores import shown_source
from holdfast.workspace import Workspace


class Attach(WriteRequest):
    source: Annotated[str | None, Positional(), Doc("A folder, a git or hub address, or an attachment's name.")] = None
    name: Annotated[str | None, Doc("The label on what comes from it.")] = None
    folder: Annotated[str | None, Doc("The store's place in the source, if not `docs/memory` or the root.")] = None
    ref: Annotated[str | None, Doc("The branch or tag of a git source.")] = None
    scope: Annotated[Literal["local", "global"] | None, Doc("For this clone (the default) or every project.")] = None
    update: Annotated[bool, Doc("With no source: fetch every git source again.")] = False
    yes: Annotated[bool, Doc("With no source: accept those that the settings name.")] = False
    token: Annotated[str | None, Doc("A hub's token. Other users can see a flag, so prefer `HOLDFAST_HUB_TOKEN`.")] = (
        None
    )


class AttachResult(Result):
    attachments: list[ShownAttachment]
    dry_run: bool

    def text(self) -> str:
        lines = [attachment.line() for attachment in self.attachments] or ["Nothing is attached."]
        return "\n".join(lines + ["\nThis was a dry run: nothing was written."] * self.dry_run)


@operation(effect=Effect.WRITE, actors=PEOPLE, example="holdfast attach ../handbook --name handbook")
def attach(workspace: Workspace, request: Attach) -> AttachResult:
    if request.source:
        token = request.token or os.environ.get(TOKEN_VARIABLE)
        added = add_attachment(
            workspace,
            request.source,
            name=request.name,
            folder=request.folder,
            ref=request.ref,
            scope=request.scope,
            token=token,
        )
        return AttachResult([added], workspace.dry_run)
    if request.name or request.folder or request.ref or request.token:
        raise HoldfastError("INVALID_INPUT", "source is missing", "give a folder, a git address or a name.")
    shown = [
        update_attachment(workspace, scope, each) if request.update and each.commit else shown_attachment(scope, each)
        for scope, each in workspace.attachments.accepted()
    ]
    for source in workspace.attachments.offered():
        waiting = ShownAttachment(shown_source(source), "offered")
        shown.append(add_attachment(workspace, source, scope=request.scope) if request.yes else waiting)
    return AttachResult(shown, workspace.dry_run)
