"""Adding, updating and removing the attachments of a clone or a user."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Literal

from holdfast.core_memory.sources import load_source
from holdfast.git.remotes import absolute
from holdfast.model.attachments import Attachment, default_name, hub_address, is_name
from holdfast.model.errors import HoldfastError
from holdfast.model.paths import inside
from holdfast.model.shape import Shape
from holdfast.store.attached import Attached
from holdfast.store.hub_tokens import HubTokens
from holdfast.store.locks import locked
from holdfast.workspace import Workspace


class ShownAttachment(Shape):
    """`offered` means that the settings name it, and that it is not in use."""

    source: str
    status: Literal["attached", "offered", "detached"]
    name: str | None = None
    scope: str | None = None
    folder: str | None = None
    ref: str | None = None
    commit: str | None = None
    hub: bool | None = None

    def line(self) -> str:
        """The attachment as one item of a list."""
        if self.status == "offered":
            return f"- {self.source} (named in the settings; `holdfast attach SOURCE` accepts it)"
        notes = [self.status, self.scope, self.folder, self.ref, self.commit and f"at {self.commit[:8]}"]
        notes += ["a hub"] if self.hub else []
        return f"- {f'`{self.name}` ' if self.name else ''}{self.source} ({', '.join(filter(None, notes))})"


def shown_attachment(scope: str, attachment: Attachment) -> ShownAttachment:
    """An accepted attachment as results give it."""
    shown = ShownAttachment(status="attached", scope=scope, **attachment.values())
    return shown.replace(hub=bool(attachment.hub) or None)


def add_attachment(
    workspace: Workspace,
    given: str,
    *,
    name: str | None = None,
    folder: str | None = None,
    ref: str | None = None,
    scope: str | None = None,
    token: str | None = None,
) -> ShownAttachment:
    """Attach a source, or fetch an attached one again. Options left out keep their earlier values.

    `token` is used only if the source is a hub.
    """
    from holdfast.core_memory.hub_attaching import load_hub, names_a_hub

    source = absolute(given, workspace.cwd)
    known = [(scope, each) for scope, each in workspace.attachments.accepted() if each.is_named(given, source)]
    with _changing(workspace, scope or next((where for where, _ in known), None)) as (scope, attached):
        present = attached.read()
        earlier = next((each for where, each in known if where == scope), known[0][1] if known else None)
        is_hub = earlier.hub if earlier else not (folder or ref) and names_a_hub(source)
        wanted = _named(
            workspace,
            earlier or Attachment("", hub_address(source) if is_hub else source),
            name,
            ref,
            "hub" if is_hub else source,
        )
        place = earlier.folder if earlier else None
        if folder:
            place = "" if folder == "." else inside(folder, "folder")
        if not is_hub:
            attachment = load_source(workspace, attached, wanted, place)
        elif folder or ref:
            raise HoldfastError("INVALID_INPUT", "a hub has no folder or ref", "leave out --folder and --ref.")
        else:  # Each attachment has a token file of its own, which `detach` deletes.
            own = wanted if earlier in present.accepted else wanted.replace(hub=None)
            attachment = load_hub(workspace, own, token, wanted.hub)
        if not workspace.dry_run:
            others = [each for each in present.accepted if each.source != attachment.source]
            declined = [each for each in present.declined if each != attachment.source]
            attached.save(present.replace(accepted=[*others, attachment], declined=declined))
    return shown_attachment(scope, attachment)


def update_attachment(workspace: Workspace, scope: str, attachment: Attachment) -> ShownAttachment:
    """Fetch a git source again. If that fails, warn and keep the copy."""
    try:
        return add_attachment(workspace, attachment.name, scope=scope)
    except HoldfastError as error:
        workspace.warn(error.code, f"{attachment.name} stays as it was: {error.message}")
        return shown_attachment(scope, attachment)


@contextmanager
def _changing(workspace: Workspace, scope: str | None) -> Iterator[tuple[str, Attached]]:
    """Lock a scope's list of attachments. The default is this clone's, where there is one."""
    lists = workspace.attachments.lists()
    if scope == "local" and scope not in lists:
        workspace.project_store()  # It says why there is no clone here.
    scope = scope if scope and scope in lists else next(iter(lists))
    with nullcontext() if workspace.dry_run else locked(lists[scope].lock):
        yield scope, lists[scope]


def _named(
    workspace: Workspace, attachment: Attachment, chosen: str | None, ref: str | None, named_after: str
) -> Attachment:
    taken = {each.name for _, each in workspace.attachments.accepted() if each.source != attachment.source}
    name = (chosen or attachment.name or default_name(named_after, taken)).lower()
    if not is_name(name):
        raise HoldfastError("INVALID_INPUT", "name must be letters, digits and hyphens", "such as team-handbook.")
    if chosen and name in taken:
        raise HoldfastError("DUPLICATE", f"{name} names another attachment", "choose another name, or detach that.")
    if ref and not re.fullmatch(r"\w[\w./+@-]*", ref):
        raise HoldfastError("INVALID_INPUT", "ref is not the name of a branch or tag", "give one such as main.")
    return attachment.replace(name=name, ref=ref or attachment.ref)


def remove_attachment(workspace: Workspace, scope: str | None, source: str) -> None:
    """Take a source off a scope's list."""
    with _changing(workspace, scope) as (_, attached):
        present = attached.read()
        others = [each for each in present.accepted if each.source != source]
        # Remembered, or the settings would offer it again at once.
        declined = [*present.declined, *[source] * (source in workspace.attachments.named_in_settings())]
        if not workspace.dry_run:
            for token in (each.hub for each in present.accepted if each.source == source and each.hub):
                HubTokens(workspace.global_root).save(token, None)
            attached.save(present.replace(accepted=others, declined=declined))
