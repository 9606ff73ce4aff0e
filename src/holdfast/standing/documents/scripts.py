"""Dead references to project scripts: those that a manifest had when the document named them, and none has now."""

from functools import partial

from holdfast.anchors.current import code_of
from holdfast.anchors.following import is_ours
from holdfast.formats.mentions import Mention
from holdfast.formats.project_scripts import is_manifest, may_run, scripts_in
from holdfast.git import changes, objects
from holdfast.model.limits import MIB
from holdfast.model.references import DeadReference
from holdfast.model.text import decode
from holdfast.standing.documents.document import Document
from holdfast.standing.documents.findings import dead
from holdfast.standing.documents.past import Past

_Removal = tuple[str | None, dict[str, str], dict[str, str]]


def dead_scripts(past: Past, documents: list[Document]) -> list[DeadReference]:
    """The commands such as `npm run X` and `make X` that were renamed or removed."""
    named = [(each, mention) for each in documents for mention in each.mentions if mention.kind == "script"]
    manifests = {program: _manifests(past, program) for program in {mention.within for _, mention in named}}
    commands = {(mention.within, mention.name) for _, mention in named}
    alive = {each for each in commands if any(may_run(text, *each) for text in manifests[each[0]].values())}
    found = []
    for document, mention in named:
        if (mention.within, mention.name) in alive:
            continue
        said = document.lines[mention.line - 1].strip() if document.tells_of_the_past(mention) else mention.text
        if origin := document.when_written(said, partial(_origin, past, document, mention), "script", mention.text):
            since, path = origin
            found.append(_finding(past, document, mention, since, path))
    return found


def _finding(past: Past, document: Document, mention: Mention, since: str, path: str) -> DeadReference:
    """A script was renamed if the change that removed it added just one that runs the same."""
    key = ("script", since, past.head, path, mention.name)
    unknown: _Removal = None, {}, {}
    commit, before, after = past.remembered(partial(_removal, past, mention, since, path), *key) or unknown
    file = past.tree.readable(path)
    current = scripts_in(decode(file.source), mention.within) if file else {}
    body = before.get(mention.name)
    new = [name for name, runs in (after if commit else current).items() if runs == body and name not in before]
    is_moved = body and len(new) == 1 and new[0] in current
    now = mention.text.removesuffix(mention.name) + new[0] if is_moved else None
    return dead(document.path, mention, commit, now, now)


def _manifests(past: Past, program: str) -> dict[str, str]:
    paths = (path for name, paths in past.present.items() if is_manifest(name, program) for path in paths)
    return {path: decode(file.source) for path in paths if is_ours(path) and (file := past.tree.readable(path))}


def _origin(past: Past, document: Document, mention: Mention, commit: str) -> list[str] | None:
    """The commit, and the nearest manifest at or above the document that had the script there."""
    tree = code_of(past.workspace, commit).tree
    above = (path for path in tree.paths if document.path.startswith(path[: path.rfind("/") + 1]))
    for path in sorted((path for path in above if is_manifest(path, mention.within)), key=len, reverse=True):
        if (file := tree.readable(path)) and mention.name in scripts_in(decode(file.source), mention.within):
            return [commit, path]
    return None


def _removal(past: Past, mention: Mention, since: str, path: str) -> _Removal:
    """The commit that removed a script, unless HEAD has it, and the manifest's scripts before and after."""
    versions = {since: code_of(past.workspace, since).tree.stamp(path)}
    versions |= {
        step.commit: step.blobs.get(path) for step in changes.steps(past.repository, since, past.head, [path], None)
    }
    texts = dict(objects.blobs(past.repository, set(filter(None, versions.values())), MIB))
    later: tuple[str | None, dict[str, str]] = None, {}
    for commit, blob in reversed(versions.items()):
        scripts = scripts_in(decode(texts.get(blob or "", b"")), mention.within)
        if mention.name in scripts:
            return later[0], scripts, later[1]
        later = commit, scripts
    return None, {}, {}
