"""The commits that changed the definition that a target names."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from holdfast.anchors.cache import Cache
from holdfast.anchors.current import code_of
from holdfast.anchors.file import File
from holdfast.git.log import changes_of, log_commits
from holdfast.history.commits import History
from holdfast.history.definitions import Definition, definitions_in
from holdfast.history.disclosure import Disclosure
from holdfast.history.lineage import Lineage, Step, follow
from holdfast.history.messages import indexed
from holdfast.history.reading import note_missing_history
from holdfast.index.commits import Commit, scratch_commits, using_commits
from holdfast.model.anchors import Target, parse_target
from holdfast.model.code_history import CodeCommit
from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.workspace import Workspace

_FORMS = "give FILE::SYMBOL, FILE:LINE for one overload, or FILE."
_Answer = TypeVar("_Answer")


def whole_history(workspace: Workspace, target: Target) -> tuple[list[CodeCommit], bool]:
    """Every commit that changed a definition, newest first, and whether this clone has all of them."""
    lineage = lineage_of(workspace, _asked(workspace, target), None)

    def described(history: History, commits: list[Commit]) -> list[CodeCommit]:
        disclosure = Disclosure(workspace, history)
        return [_described(disclosure, commit, step) for commit, step in zip(commits, lineage.steps, strict=True)]

    return read_commits(workspace, [step.commit for step in lineage.steps], described), lineage.gap is None


def _described(disclosure: Disclosure, commit: Commit, step: Step) -> CodeCommit:
    places = [step.target, step.was or step.target]
    if (shown := disclosure.shown([commit], 1)) and all(disclosure.may_name(parse_target(at).path) for at in places):
        return CodeCommit(**shown[0].values(), changes=step.changes, target=step.target, was=step.was)
    return CodeCommit(commit.sha, commit.date, "", "", [], changes=step.changes)


def _asked(workspace: Workspace, target: Target) -> list[Definition]:
    """The definitions that a target names, or an error that says why there is none."""
    if target.path.startswith(workspace.settings.memory.dir.strip("/") + "/"):
        raise HoldfastError("INVALID_INPUT", f"{target.path} is memory, not code", "run `holdfast history ID`.")
    if (workspace.repository.root / target.path).is_dir():
        raise HoldfastError("INVALID_INPUT", f"--history follows one definition, and {target.path} is a folder", _FORMS)
    if (file := readable(workspace, target.path)) is None:
        raise HoldfastError("NOT_FOUND", f"there is no file {target.path} here", _FORMS)
    if found := definitions_at(file, target):
        if len(names := list(dict.fromkeys(str(each.target) for each in found))) > 1:
            hint = f"name one of {', '.join(names[:8])}."
            raise HoldfastError("INVALID_INPUT", f"{target} names {len(names)} definitions", hint)
        return found
    if file.outline is None:
        hint = f"run `holdfast why {target.path} --history` for the whole file."
        raise HoldfastError("NOT_FOUND", f"no definitions can be read in {target.path}", hint)
    if target.symbol is None:
        raise HoldfastError("NOT_FOUND", f"{target} is not inside one definition", _FORMS)
    hint = did_you_mean(target.symbol, [symbol.name for symbol in file.outline.symbols.values()]) + _FORMS
    raise HoldfastError("NOT_FOUND", f"{target.path} has no symbol {target.symbol} now", hint)


def readable(workspace: Workspace, path: str) -> File | None:
    """A file of the worktree, if the actor may be told of its history."""
    file = code_of(workspace).tree.readable(path)
    return (
        file
        if file and read_commits(workspace, [], lambda none, _: Disclosure(workspace, none).may_name(path))
        else None
    )


def definitions_at(file: File, target: Target) -> list[Definition]:
    """For a name, all its overloads. For lines, the innermost definition that holds them. Else the whole file."""
    if target.is_whole:
        return [Definition(file, None)]
    if target.lines is None:
        symbols = file.outline.named(target.symbol or "", abbreviated=True) if file.outline else []
        return [Definition(file, overload) for symbol in symbols for overload in symbol.overloads()]
    first, last = target.lines
    around = [each for each in definitions_in(file) if each.span[0] <= first and last <= each.span[1]]
    return sorted(around, key=lambda each: (each.span[1] - each.span[0], -len(each.parts)))[:1]


def lineage_of(workspace: Workspace, definitions: list[Definition], seconds: float | None) -> Lineage:
    """The steps of some definitions of one file, as far back as that time allows. A whole answer is cached."""
    repository, cache = workspace.repository, Cache(workspace.cache_dir / "anchors")
    places = (f"{each.target} {each.span}" for each in definitions)
    key = ("lineage", repository.head() or "", definitions[0].file.digest, *places)
    if known := cache.get(*key):
        return Lineage([Step(*step) for step in known])
    lineage = follow(repository, code_of(workspace).tree, definitions, seconds)
    if lineage.gap is None:
        cache.put(lineage.steps, *key)
    elif lineage.gap != "time":
        using_commits(workspace.cache_dir, lambda index: note_missing_history(workspace, index), workspace.warn)
    return lineage


def read_commits(
    workspace: Workspace, shas: Iterable[str], work: Callable[[History, list[Commit]], _Answer]
) -> _Answer:
    """Do some work on a history of just these commits, newest first, which the index may not have reached yet."""
    logged = log_commits(workspace.repository, shas := list(shas))
    changes = changes_of(workspace.repository, {commit.sha: commit.parents for commit in logged})
    with scratch_commits() as index:
        index.add([indexed(commit, -place, changes.get(commit.sha, [])) for place, commit in enumerate(logged)])
        history = History(index, "", b"\1" * (len(logged) + 1), complete=True)
        by_sha = history.find(shas)
        return work(history, [by_sha[sha] for sha in shas])
