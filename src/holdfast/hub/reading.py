"""Answer a reader who has no checkout: one file, the records about some code, or a repository's core memory."""

import re
import time
from bisect import bisect
from collections import defaultdict
from itertools import accumulate
from pathlib import Path

from holdfast.anchors.governing import closeness
from holdfast.formats.core_file import CoreFile
from holdfast.formats.core_text import Folder, Listed, render_core
from holdfast.formats.front_matter import read_front_matter
from holdfast.hub.requests import HubCore, HubRead, HubWhy
from holdfast.hub.results import HubCoreResult, HubFile, HubReadResult, HubWhyResult, State
from holdfast.hub.scope import Scope, Served
from holdfast.model.anchors import Target, parse_target
from holdfast.model.errors import HoldfastError, Notice
from holdfast.model.paths import cited_path
from holdfast.model.proofs import without_proof
from holdfast.model.text import masked_line
from holdfast.model.tokens import estimate
from holdfast.records.folder_indexes import listed_title

_CURRENT = "(expires IS NULL OR expires > %(now)s)"
_READ_CHARACTERS = 16_000
_WHY_CHARACTERS = 2_000
_MOST_RECORDS = 20
_LISTED_IN_A_FOLDER = 8
_MOST_FOLDERS = 20


def read(scope: Scope, request: HubRead) -> tuple[HubReadResult, list[Notice]]:
    """A current record by its id or a prefix of that, or any indexed file by its path."""
    repository, name = _cited(scope, request.id, request.repository)
    served = {each.id: each for each in scope.some([repository] if repository else [])}
    is_id = re.fullmatch(r"[\w-]{4,}", name)
    rows = scope.database.execute(
        f"""SELECT id, repository, path, path = %(name)s OR record = %(name)s AS is_exact FROM documents
        WHERE repository = ANY(%(repositories)s) AND {_CURRENT}
            AND (path IN (%(name)s, %(path)s) OR starts_with(record, %(prefix)s))
        ORDER BY is_exact DESC NULLS LAST, repository, path LIMIT 6""",
        {"repositories": list(served), "now": time.time(), "name": name}
        | {"path": cited_path(name), "prefix": name.lower() if is_id else None},
    ).fetchall()
    rows = [row for row in rows if row[3]] or rows
    shown = masked_line(request.id, 200)
    if not rows:
        hint = "give the id, or the repository and path, of a hit. The hub has only current records, and no code."
        raise HoldfastError("NOT_FOUND", f"the hub has no {shown} to read", hint)
    if len(rows) > 1:
        choices = ", ".join(f"{served[row[1]].name}:{row[2]}" for row in rows)
        raise HoldfastError("AMBIGUOUS_ID", f"{shown} names several files", f"give one in full, such as {choices}.")
    source = served[rows[0][1]]
    [file] = _files(scope, source, [rows[0][0]])
    lines, notices = file.content.split("\n"), source.notices()
    cited = re.fullmatch(r"(?::(\d{1,9})(?:-\d+)?)?(?:@(\w+))?", name.removeprefix(file.path))
    line, commit = cited.groups() if cited else (None, None)
    if commit and not source.commit.startswith(commit):
        notices.append(Notice("SNAPSHOT_MOVED", f"{source.name} is now at {source.commit[:7]}, so lines may differ"))
    start = request.line or (int(line) if line and _fitting(lines) < int(line) <= len(lines) else 1)
    if start > len(lines):
        raise HoldfastError("INVALID_INPUT", f"{shown} has no line {start:,}", f"its last is {len(lines):,}.")
    end = start - 1 + _fitting(lines[start - 1 :])
    part = file.replace(content="\n".join(lines[start - 1 : end]))
    return HubReadResult(part, start, end + 1 if any(lines[end:]) else None), notices


def _cited(scope: Scope, text: str, repository: str | None) -> tuple[str | None, str]:
    """The repository and the rest, of a text that may start with a repository's name as citations do."""
    prefix, _, rest = text.partition(":")
    is_cited = prefix in scope.served and rest[:1] not in ("", ":") and (repository or prefix).lower() == prefix
    return (prefix, rest) if is_cited else (repository, text)


def _fitting(lines: list[str]) -> int:
    """How many of these lines one answer has."""
    return bisect(list(accumulate(len(line) + 1 for line in lines)), _READ_CHARACTERS) or 1


def why(scope: Scope, request: HubWhy) -> tuple[HubWhyResult, list[Notice]]:
    """The current records and documents that are anchored, or apply, at some code."""
    repository, target = _cited(scope, request.target, request.repository)
    source, asked = scope.one(repository), parse_target(target.removeprefix("/"))
    rows = scope.database.execute(
        f"""SELECT id, state FROM documents WHERE repository = %(id)s AND {_CURRENT}
        AND strpos(state::text, '"places":') > 0 ORDER BY record IS NULL, path""",
        {"id": source.id, "now": time.time()},
    )
    ranked = []
    for document, state in rows:
        is_current = state.get("status", "partly superseded") == "partly superseded"
        places = [parse_target(place) for place in state["places"] if is_current]
        # With no code here, a line cannot be matched with a symbol, so the rest of its file is nearest.
        pairs = (
            (
                closeness(place, asked.replace(symbol=None, lines=None) if place.lines or asked.lines else asked, None),
                place,
            )
            for place in places
        )
        if near := [(rank, str(place)) for rank, place in pairs if rank]:
            ranked.append((min(near), state.get("freshness") == "gone", document))
    ranked.sort(key=lambda entry: (entry[0][0], entry[1]))
    best = ranked[:_MOST_RECORDS]
    files = _files(scope, source, [document for _, _, document in best])
    shown = [
        file.replace(via=via, content=without_proof(read_front_matter(file.content).body).strip()[:_WHY_CHARACTERS])
        for file, ((_, via), _, _) in zip(files, best, strict=True)
    ]
    return HubWhyResult(shown, len(ranked) - len(best)), source.notices() + _if_unknown(scope, source, asked)


def _if_unknown(scope: Scope, source: Served, asked: Target) -> list[Notice]:
    """A misspelled path must not pass for code that no record governs."""
    has_path = """SELECT FROM repositories, unnest(paths) path
        WHERE id = %s AND starts_with(path || '/', rtrim(%s, '/') || '/') LIMIT 1"""
    if asked.path == "./" or asked.is_pattern or scope.database.execute(has_path, [source.id, asked.path]).rowcount:
        return []
    text = f"{source.name} has no {masked_line(asked.path, 200)}; give PATH or PATH::SYMBOL from the repository's root"
    return [Notice("NOT_FOUND", text)]


def core(scope: Scope, request: HubCore) -> tuple[HubCoreResult, list[Notice]]:
    """A repository's always-loaded files, and some of the records in each folder."""
    source, now = scope.one(request.repository), time.time()
    [(stored,)] = scope.database.execute("SELECT core FROM repositories WHERE id = %s", [source.id])
    files = [
        CoreFile("project", Path(each["path"]), each["path"], each["text"], each["description"], source.name)
        for each in stored
        if each["expires"] is None or now < each["expires"]
    ]
    listed: dict[str, list[Listed]] = defaultdict(list)
    for path, title in scope.database.execute(
        f"""SELECT path, title FROM documents WHERE repository = %(id)s AND {_CURRENT} AND record IS NOT NULL
        ORDER BY path""",
        {"id": source.id, "now": now},
    ):
        folder, _, name = path.rpartition("/")
        listed[folder].append(Listed(name, listed_title(title)))
    folders = [
        Folder(path, "project", names[:_LISTED_IN_A_FOLDER], len(names[_LISTED_IN_A_FOLDER:]))
        for path, names in list(listed.items())[:_MOST_FOLDERS]
    ]
    text = render_core(files, folders)
    return HubCoreResult(source.name, source.commit, text, estimate(text)), source.notices()


def _files(scope: Scope, source: Served, documents: list[int]) -> list[HubFile]:
    rows = scope.database.execute(
        """SELECT path, kind, title, text, record, state FROM unnest(%s::bigint[]) WITH ORDINALITY wanted (id, at)
        JOIN documents USING (id) WHERE repository = %s ORDER BY at""",
        [documents, source.id],
    )
    return [
        HubFile(source.name, source.commit, *row[:5], **{name: state[name] for name in state.keys() & HubFile.defaults})
        for row in rows
        if (state := State.from_json(row[5]).values())
    ]
