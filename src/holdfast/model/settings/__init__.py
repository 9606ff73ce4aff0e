"""The settings, all optional. Each table of `config.toml` is declared in a module of its own."""

from typing import Annotated, Literal

from holdfast.model.settings.core import CoreSettings
from holdfast.model.settings.hooks import HookSettings
from holdfast.model.settings.memory import MemorySettings
from holdfast.model.settings.search import SearchSettings
from holdfast.model.settings.usage import UsageSettings
from holdfast.model.shape import Doc, Shape


class Settings(Shape):
    """Every setting, with its default."""

    review: Annotated[
        Literal["inbox", "merge"],
        Doc("Where an agent's project records are reviewed: in the inbox, or in the pull request."),
    ] = "inbox"
    attach: Annotated[list[str], Doc("Folders or git addresses to read, once each user has accepted them.")] = []
    memory: MemorySettings = MemorySettings()
    search: SearchSettings = SearchSettings()
    core: CoreSettings = CoreSettings()
    hooks: HookSettings = HookSettings()
    usage: UsageSettings = UsageSettings()
