"""Dead references to symbols: those that the code defined when the document named them, and now has nowhere."""

import re
from functools import partial

from holdfast.anchors.current import code_of
from holdfast.anchors.file import File
from holdfast.anchors.file_types import language_of
from holdfast.anchors.following import family_of
from holdfast.formats.mentions import Mention, is_distinctive, places_of
from holdfast.git import removals
from holdfast.git.code import changed_paths
from holdfast.model.anchors import Target, parse_target
from holdfast.model.errors import HoldfastError
from holdfast.model.references import DeadReference
from holdfast.standing.documents.code_words import absent_from_code, is_code
from holdfast.standing.documents.document import Document
from holdfast.standing.documents.findings import dead
from holdfast.standing.documents.past import Past

_MOST_FILES = 40
_MOST_MOVES = 5
_BETWEEN = r"\.|::|#"


def dead_symbols(past: Past, documents: list[Document]) -> list[DeadReference]:
    """The symbols that were renamed or removed, and those that left the file that they are given with."""
    named = [(each, mention) for each in documents for mention in each.mentions if mention.kind == "symbol"]
    absent = absent_from_code(past, (word for _, mention in named if not mention.within for word in _words(mention)))
    found = []
    for document, mention in named:
        home = _file_given(past, document, mention)
        words = (word for word in _words(mention) if (not _has(past, home, word) if home else word in absent))
        if (mention.within and not home) or not (word := next(words, None)):
            continue
        said = document.lines[mention.line - 1].strip() if document.tells_of_the_past(mention) else mention.text
        if origin := document.when_written(said, partial(_definition, past, mention, word, home), word, home):
            found.append(_finding(past, document, mention, word, origin))
    return found


def _words(mention: Mention) -> list[str]:
    *owners, last = re.split(_BETWEEN, mention.name)
    return [*filter(is_distinctive, owners), last]


def _file_given(past: Past, document: Document, mention: Mention) -> str:
    places = places_of(mention._replace(name=mention.within), document.path) if mention.within else []
    return next((place for place in places if place in past.files), "")


def _has(past: Past, path: str, word: str) -> bool:
    file = past.tree.readable(path)
    return file is not None and word.encode() in file.words


def _definition(past: Past, mention: Mention, word: str, home: str, commit: str) -> list[str] | None:
    """The commit and the target of the one definition of a word there, if there was just one."""
    paths = [home] if home else removals.files_with_word(past.repository, commit, word)
    paths = [path for path in paths if is_code(path) and language_of(path) not in (None, "keys")]
    if not paths or len(paths) > _MOST_FILES:
        return None
    tree = code_of(past.workspace, commit).tree
    tree.expect(paths)
    targets = [
        Target(path, symbol.name)
        for path in paths
        if (file := tree.readable(path)) and file.outline
        for symbol in file.outline.symbols.values()
        if symbol.parts[-1] == word
    ]
    targets = [each for each in targets if (each.symbol or "").endswith(mention.name)] or targets
    return [commit, str(targets[0])] if len(targets) == 1 else None


def _finding(past: Past, document: Document, mention: Mention, word: str, origin: list[str]) -> DeadReference:
    commit, now = _step(past, origin[0], parse_target(origin[1]))
    at = commit
    for _ in range(_MOST_MOVES):
        if now is None or at is None or _has(past, now.path, _last_word(now)):
            break
        at, now = _step(past, at, now)
        if now and not mention.within and (_last_word(now) == word or commit is None):
            commit = at
    if now is None or not _has(past, now.path, _last_word(now)):
        return dead(document.path, mention, at if now is None else commit, None, None)
    new = re.sub(rf"\b{word}\b", _last_word(now), mention.text.removeprefix(mention.within))
    home = _file_given(past, document, mention)
    new = (mention.within if now.path == home else now.path * bool(home)) + new
    return dead(document.path, mention, commit, str(now), new)


def _last_word(target: Target) -> str:
    return re.split(_BETWEEN, target.symbol or "")[-1]


def _step(past: Past, since: str, target: Target) -> tuple[str | None, Target | None]:
    """The commit after `since` that took a symbol out of its file, and where it put the same code."""

    def committed() -> list[str | None] | None:
        file = code_of(past.workspace, past.head).tree.readable(target.path)
        if file and _last_word(target).encode() in file.words:
            return None
        commit = removals.last_to_change_count(past.repository, since, past.head, target.path, _last_word(target))
        return [commit, _followed(past, target, commit)] if commit else None

    key = ("symbol", since, str(target))
    known = past.cache.get(*key) or past.remembered(committed, *key, past.head)
    if known and not past.cache.has(*key):
        past.cache.put(known, *key)
    commit, now = known or (None, _followed(past, target, None))
    return commit, parse_target(now) if now else None


def _followed(past: Past, target: Target, commit: str | None) -> str | None:
    """The one symbol, among the files that a commit changed, that an anchor on the target would follow."""
    from holdfast.anchors.fingerprint import parse_fingerprint
    from holdfast.anchors.pinning import fingerprint
    from holdfast.anchors.symbols import matches

    before = f"{commit}^" if commit else past.head
    try:
        pinned = parse_fingerprint(fingerprint(target, code_of(past.workspace, before).tree))
    except HoldfastError:
        return None
    changed = changed_paths(past.repository, before, commit) if commit else past.uncommitted
    paths = sorted(path for path in changed if family_of(path) == family_of(target.path))[: 5 * _MOST_FILES]
    tree = code_of(past.workspace, commit).tree
    tree.expect(paths)
    files: list[File] = list(filter(None, map(tree.readable, paths)))
    found = sorted(match for file in files if pinned for match in matches(target, pinned, file))
    return found[0].now if len(found) == 1 or (found and found[0].rank < found[1].rank) else None
