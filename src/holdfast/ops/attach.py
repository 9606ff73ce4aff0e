"""Use another owner's store, read-only: a folder, or a git address. With no source, list the attachments.

A git source is copied, and is fetched again only when you attach it again or give --update.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Annotated, Literal

from holdfast.git.remotes import absolute
from holdfast.model.attachments import Attachment, default_name, is_name
from holdfast.model.errors import HoldfastError
from holdfast.model.paths import inside
from holdfast.model.requests import Positional, Result, WriteRequest
from holdfast.model.shape import Doc, Shape
from holdfast.ops.operation import PEOPLE, Effect, operation
from holdfast.store.attached import Attached
from holdfast.store.attached_stores import shown_source
from holdfast.store.locks import locked
from holdfast.workspace import Workspace


class Attach(WriteRequest):
    source: Annotated[str | None, Positional(), Doc("A folder, a git address, or an attachment's name.")] = None
    name: Annotated[str | None, Doc("The label on what comes from it.")] = None
    folder: Annotated[str | None, Doc("The store's place in the source, if not `docs/memory` or the root.")] = None
    ref: Annotated[str | None, Doc("The branch or tag of a git source.")] = None
    scope: Annotated[Literal["local", "global"] | None, Doc("For this clone (the default) or every project.")] = None
    update: Annotated[bool, Doc("With no source: fetch every git source again.")] = False
    yes: Annotated[bool, Doc("With no source: accept those that the settings name.")] = False


class ShownAttachment(Shape):
    """`offered` means that the settings name it, and that it is not in use."""

    source: str
    status: Literal["attached", "offered", "detached"]
    name: str | None = None
    scope: str | None = None
    folder: str | None = None
    ref: str | None = None
    commit: str | None = None

    def line(self) -> str:
        """The attachment as one item of a list."""
        if self.status == "offered":
            return f"- {self.source} (named in the settings; `holdfast attach SOURCE` accepts it)"
        notes = [self.status, self.scope, self.folder, self.ref, self.commit and f"at {self.commit[:8]}"]
        return f"- {f'`{self.name}` ' if self.name else ''}{self.source} ({', '.join(filter(None, notes))})"


class AttachResult(Result):
    attachments: list[ShownAttachment]
    dry_run: bool

    def text(self) -> str:
        lines = [attachment.line() for attachment in self.attachments] or ["Nothing is attached."]
        return "\n".join(lines + ["\nThis was a dry run: nothing was written."] * self.dry_run)


@operation(effect=Effect.WRITE, actors=PEOPLE, example="holdfast attach ../handbook --name handbook")
def attach(workspace: Workspace, request: Attach) -> AttachResult:
    if request.source:
        return AttachResult([_attach(workspace, request.source, request)], workspace.dry_run)
    if request.name or request.folder or request.ref:
        raise HoldfastError("INVALID_INPUT", "source is missing", "give a folder, a git address or a name.")
    shown = [
        _updated(workspace, scope, each) if request.update and each.commit else shown_attachment(scope, each)
        for scope, each in workspace.attachments.accepted()
    ]
    for source in workspace.attachments.offered():
        waiting = ShownAttachment(shown_source(source), "offered")
        shown.append(_attach(workspace, source, request) if request.yes else waiting)
    return AttachResult(shown, workspace.dry_run)


def shown_attachment(scope: str, attachment: Attachment) -> ShownAttachment:
    """An accepted attachment as results give it."""
    return ShownAttachment(status="attached", scope=scope, **attachment.values())


@contextmanager
def changing(workspace: Workspace, scope: str | None) -> Iterator[tuple[str, Attached]]:
    """Lock a scope's list of attachments. The default is this clone's, where there is one."""
    lists = workspace.attachments.lists()
    if scope == "local" and scope not in lists:
        workspace.project_store()  # It says why there is no clone here.
    scope = scope if scope and scope in lists else next(iter(lists))
    with nullcontext() if workspace.dry_run else locked(lists[scope].lock):
        yield scope, lists[scope]


def _updated(workspace: Workspace, scope: str, attachment: Attachment) -> ShownAttachment:
    try:
        return _attach(workspace, attachment.name, Attach(scope="global" if scope == "global" else "local"))
    except HoldfastError as error:
        workspace.warn(error.code, f"{attachment.name} stays as it was: {error.message}")
        return shown_attachment(scope, attachment)


def _attach(workspace: Workspace, given: str, request: Attach) -> ShownAttachment:
    from holdfast.core_memory.sources import take_in

    source = absolute(given, workspace.cwd)
    known = [(scope, each) for scope, each in workspace.attachments.accepted() if each.is_named(given, source)]
    with changing(workspace, request.scope or next((scope for scope, _ in known), None)) as (scope, attached):
        present = attached.read()
        earlier = next((each for where, each in known if where == scope), known[0][1] if known else None)
        wanted = _wanted(workspace, request, earlier or Attachment("", source))
        folder = earlier.folder if earlier else None
        if request.folder:
            folder = "" if request.folder == "." else inside(request.folder, "folder")
        attachment = take_in(workspace, attached, wanted, folder)
        if not workspace.dry_run:
            others = [each for each in present.accepted if each.source != attachment.source]
            declined = [each for each in present.declined if each != attachment.source]
            attached.save(present.replace(accepted=[*others, attachment], declined=declined))
    return shown_attachment(scope, attachment)


def _wanted(workspace: Workspace, request: Attach, attachment: Attachment) -> Attachment:
    taken = {each.name for _, each in workspace.attachments.accepted() if each.source != attachment.source}
    name = (request.name or attachment.name or default_name(attachment.source, taken)).lower()
    if not is_name(name):
        raise HoldfastError("INVALID_INPUT", "name must be letters, digits and hyphens", "such as team-handbook.")
    if request.name and name in taken:
        raise HoldfastError("DUPLICATE", f"{name} names another attachment", "choose another name, or detach that.")
    if request.ref and not re.fullmatch(r"\w[\w./+@-]*", request.ref):
        raise HoldfastError("INVALID_INPUT", "ref is not the name of a branch or tag", "give one such as main.")
    return attachment.replace(name=name, ref=request.ref or attachment.ref)
