"""The attached stores that a reader sees. A source that settings name is used only once this user has accepted it."""

import os
from pathlib import Path

from holdfast.git.remotes import absolute, without_credentials
from holdfast.git.repository import Repository
from holdfast.model.attachments import Attachment
from holdfast.model.errors import HoldfastError, Warn
from holdfast.model.settings import Settings
from holdfast.model.text import masked_line
from holdfast.store.attached import Attached
from holdfast.store.places import Store

_MOST_OFFERS = 20


class AttachedStores:
    """The attachments of this clone and of every project, and the sources that the settings offer."""

    def __init__(self, repository: Repository | None, global_root: Path, settings: Settings, warn: Warn) -> None:
        self._repository, self._global_root, self._settings, self._warn = repository, global_root, settings, warn

    def lists(self) -> dict[str, Attached]:
        """The lists by scope: `local` is this clone's, and `global` is for every project."""
        lists = {"global": Attached(self._global_root / ".git")}
        repository = self._repository
        if repository is None or repository.root == self._global_root:
            return lists
        return {"local": Attached(repository.common_dir)} | lists

    def accepted(self) -> list[tuple[str, Attachment]]:
        """Each attachment with its scope."""
        lists = self.lists().items()
        return [(scope, each) for scope, attached in lists for each in attached.readable(self._warn).accepted]

    def named_in_settings(self) -> list[str]:
        """The sources in the setting `attach`. A relative folder starts from the repository's root."""
        root = self._repository.root if self._repository else self._global_root
        return list(dict.fromkeys(absolute(source, root) for source in self._settings.attach[:_MOST_OFFERS]))

    def offered(self) -> list[str]:
        """The sources that the settings name, and that the user has neither accepted nor declined."""
        if not self._settings.attach:
            return []
        lists = [attached.readable(self._warn) for attached in self.lists().values()]
        declined = {source for each in lists for source in each.declined}
        accepted = [attachment for each in lists for attachment in each.accepted]
        waiting = (source for source in self.named_in_settings() if source not in declined)
        return [source for source in waiting if not any(each.is_named("", source) for each in accepted)]

    def stores(self) -> list[Store]:
        """The accepted stores, by name. Nothing is fetched here."""
        if waiting := self.offered():
            named = ", ".join(map(shown_source, waiting))
            advice = "a person can accept with `holdfast attach SOURCE`, or decline with `holdfast detach SOURCE`"
            self._warn("ATTACHMENT_NOT_ACCEPTED", f"the settings name {named}, which is not in use; {advice}")
        lists, stores = self.lists(), dict[tuple[str, str], Store]()
        for scope, attachment in self.accepted():
            if attachment.hub:
                continue
            try:
                store = lists[scope].store(attachment)
            except HoldfastError as error:
                self._warn("FILE_SKIPPED", f"the attachment {attachment.name} is not used: {error.message}")
                continue
            if not self.is_own(store):
                stores.setdefault((attachment.source, attachment.folder), store)
        return sorted(stores.values(), key=lambda store: store.label or "")

    def hubs(self) -> list[Attachment]:
        """The accepted hubs. Of two attachments of one, this clone's counts."""
        return list({each.source: each for _, each in reversed(self.accepted()) if each.hub}.values())

    def is_own(self, store: Store) -> bool:
        """Whether a store is one that is read anyway, as when a project's store is attached for every project."""
        repository = self._repository
        own = [self._global_root, *([repository.root / self._settings.memory.dir] if repository else [])]
        return os.path.realpath(store.root) in map(os.fspath, own)


def shown_source(source: str) -> str:
    """A source as it may be printed, whoever wrote it."""
    from holdfast.model.hidden_characters import revealed

    return revealed(masked_line(without_credentials(source), 200))
