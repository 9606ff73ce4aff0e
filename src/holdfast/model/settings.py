"""The settings, all optional. Each table of `config.toml` is a Shape."""

from __future__ import annotations

from typing import Annotated, Literal

from holdfast.model.shape import Between, Doc, Shape

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
IndexMode = Literal["mixed", "generated", "authored"]


class UserOnly:
    """Marks a setting that could reach a host or a file outside the repository. A project cannot set it."""


class MemorySettings(Shape):
    """Where records live, and how much `recall` returns."""

    dir: Annotated[str, Doc("The project's store, relative to the repository's root.")] = "docs/memory"
    recall_budget: Annotated[int, Between(1), Doc("Tokens in a `recall` packet.")] = 3000
    recall_hits: Annotated[int, Between(0, 100), Doc("The most hits in a `recall` packet.")] = 8


class SearchSettings(Shape):
    """What is searched, and with which model."""

    include: Annotated[list[str], Doc("Globs of the documents to search. With none, all are searched.")] = []
    exclude: Annotated[list[str], Doc("Globs of documents to leave out, besides vendored folders.")] = []
    strictness: Annotated[
        float, Between(0.1, 2), Doc("Scales the evidence that a search needs. With more, it abstains more often.")
    ] = 1.0
    model: Annotated[str, Doc("The embedding model: its Hugging Face name or a folder.")] = DEFAULT_MODEL
    pooling: Annotated[
        Literal["auto", "mean", "cls"], Doc("How token vectors become one. `auto` follows the model's own files.")
    ] = "auto"
    query_prefix: Annotated[str | None, Doc("What the model expects before a query, such as `query:`.")] = None
    passage_prefix: Annotated[str | None, Doc("What the model expects before a passage, such as `passage:`.")] = None
    history: Annotated[bool, Doc("Index commit messages, and answer with past commits and likely files.")] = True
    hub_timeout: Annotated[
        float, Between(0.1, 30), UserOnly(), Doc("The seconds that a search waits for an attached hub.")
    ] = 1.5


class CoreSettings(Shape):
    """The memory that is always loaded."""

    context_window: Annotated[int, Between(100), Doc("The model's context window, in tokens.")] = 200_000
    budget_percent: Annotated[float, Between(0, 100), Doc("The share of that window that core memory may take.")] = 15
    over_budget: Annotated[Literal["refuse", "warn"], Doc("What happens to core memory past its budget.")] = "refuse"
    index: Annotated[IndexMode, Doc("How much of each `MEMORY.md` Holdfast writes.")] = "mixed"
    agent_writable: Annotated[list[str], Doc("Folders or globs in the store that agents change without review.")] = []
    read_only: Annotated[list[str], Doc("Paths or globs in the store that `core` commands never change.")] = []
    refresh: Annotated[Literal["session", "turn"], Doc("When a change reaches a running agent.")] = "session"

    @property
    def budget(self) -> int:
        """The tokens that core memory may take."""
        return int(self.context_window * self.budget_percent / 100)


class HookSettings(Shape):
    """What hooks tell an agent."""

    on_file: Annotated[bool, Doc("Give the records anchored in a file when the agent reads or edits it.")] = True
    on_prompt: Annotated[bool, Doc("Give up to three records that a prompt is clearly about.")] = True
    remind_to_wrap: Annotated[bool, Doc("At stop, remind the agent once when work changed and is not wrapped.")] = False
    trail: Annotated[bool, Doc("Note prompts, edits and the last failure, for a session that ends unwrapped.")] = True
    cue: Annotated[bool, Doc("After a correction or a settled rule, suggest one proposal, once.")] = True


class UsageSettings(Shape):
    """The usage log, which stays on this machine."""

    log: Annotated[bool, Doc("Note which records are served and which queries find nothing.")] = True


class Settings(Shape):
    """Every setting, with its default."""

    review: Annotated[
        Literal["inbox", "merge"],
        Doc("Where an agent's project records are reviewed: in the inbox, or in the pull request."),
    ] = "inbox"
    attach: Annotated[list[str], Doc("Folders, git addresses or hubs to read, once each user has accepted them.")] = []
    memory: MemorySettings = MemorySettings()
    search: SearchSettings = SearchSettings()
    core: CoreSettings = CoreSettings()
    hooks: HookSettings = HookSettings()
    usage: UsageSettings = UsageSettings()
