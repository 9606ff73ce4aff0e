"""Writing a record in the person's own editor."""

import os
import sys
from collections.abc import Callable
from typing import Any

from holdfast.formats.front_matter import read_front_matter
from holdfast.formats.record_file import TRUTH
from holdfast.formats.yaml_values import write_entry
from holdfast.model.errors import HoldfastError
from holdfast.model.proofs import proof_in
from holdfast.model.records import KINDS, RecordDraft, Triggers
from holdfast.model.text import decode
from holdfast.model.validation import parse
from holdfast.ops.catalog import lookup
from holdfast.records.editing import editable
from holdfast.records.lookup import Lookup
from holdfast.records.results import version_of
from holdfast.records.versions import places_now, version_now
from holdfast.workspace import Workspace

_Values = dict[str, Any]

_BLANK: _Values = {"kind": "fact", "title": "", "tags": [], "aliases": [], "sources": [], "anchors": []}
_GUIDE = f"# kind: {', '.join(KINDS)}. The body goes below, and may end in a ```sh proof block.\n"
_GUIDE += "# Optional: expires, access: human, applies, triggers: {commands: [], errors: []}, guard: true."
_TRIGGER_FLAGS = ("triggerCommands", "triggerErrors")
# Someone may paste a whole record's file. These keys are Holdfast's to set.
_STORED_ONLY = ("format", "id", "created", "proposed_by", "approved_by")


def add_record(workspace: Workspace, values: _Values) -> _Values:
    """Complete `add` in the editor, when it was given no body."""
    return _completed("add", workspace, values, _BLANK) if _wants_editor(workspace, values) else values


def propose_record(workspace: Workspace, values: _Values) -> _Values:
    """Complete `propose` in the editor, when it was given no body."""
    return _completed("propose", workspace, values, _BLANK) if _wants_editor(workspace, values) else values


def supersede_record(workspace: Workspace, values: _Values) -> _Values:
    """Complete `supersede` in the editor, starting from the old record, when it was given no body."""
    if not _wants_editor(workspace, values) or not isinstance(values.get("id"), str):
        return values
    # Its own workspace, since one keeps the files that it has read, and they may change while the editor is open.
    before = Lookup(Workspace(workspace.cwd, workspace.actor, caches=workspace.caches))
    old = before.record(values["id"], "be superseded")
    seen = {"basedOn": version_now(before.workspace, before.records, old)}
    anchors, gone = places_now(before.workspace, old)
    if gone and "anchors" not in values:
        workspace.warn("ANCHORS_DROPPED", f"the copy of {old.id} left out {', '.join(gone)}, whose code is gone")
    start = old.draft().replace(supersedes=[], anchors=anchors)
    return _completed("supersede", workspace, seen | values, start.to_json())


def edit_record(workspace: Workspace, values: _Values) -> _Values:
    """Complete `edit` in the editor, when it was given nothing to change."""
    if (
        values.keys() - {"dryRun", "basedOn"} != {"id"}
        or not isinstance(values["id"], str)
        or not _wants_editor(workspace, values)
    ):
        return values
    _, record = editable(Lookup(workspace), values["id"])
    cleared = {"supersedes": [], "expires": "never", "access": "all", "applies": [], "triggers": {}, "guard": False}
    return _completed("edit", workspace, {"basedOn": version_of(record)} | values, record.draft().to_json(), cleared)


def _wants_editor(workspace: Workspace, values: _Values) -> bool:
    if workspace.actor.is_agent or values.keys() & {"body", "records"}:
        return False
    # A script that forgot the body must get an error, not an editor that waits for ever.
    at_terminal = sys.stdin is not None and sys.stdin.isatty()
    return at_terminal or (bool(_chosen_editor()) and "title" not in values)


def _completed(
    name: str, workspace: Workspace, values: _Values, start: _Values, cleared: _Values | None = None
) -> _Values:
    """The values, completed in the editor. They are validated first, so that an error does not lose the text."""
    operation = lookup(name)
    assert operation is not None
    request = parse(operation.request, values)
    fields = start | {key: value for key, value in values.items() if key in RecordDraft.defaults}
    if triggers := request.given(parse(Triggers, start.get("triggers", {}))).get("triggers"):
        fields["triggers"] = triggers.to_json()
    others = {key: value for key, value in values.items() if key not in (*RecordDraft.defaults, *_TRIGGER_FLAGS)}

    def tried(saved: str) -> _Values:
        completed = others | (cleared or {}) | _filled(saved, fields)
        if name == "edit" and proof_in(completed["body"]) is None:
            completed.setdefault("proof", "")
        rehearsal = Workspace(workspace.cwd, workspace.actor, caches=workspace.caches)
        operation(rehearsal, parse(operation.request, completed | {"dryRun": True}))
        return completed

    return _edited(_form(fields), tried)


def _form(fields: _Values) -> str:
    shown = {
        key: value for key, value in fields.items() if key in _BLANK or (key != "body" and value and value != "all")
    }
    lines = [line for key, value in shown.items() for line in write_entry(key, "true" if value is True else value)]
    return "\n".join(["---", _GUIDE, *lines, "---", fields.get("body", ""), ""])


def _filled(text: str, before: _Values) -> _Values:
    """The fields of a saved form. With the front matter deleted, only the body has changed."""
    matter = read_front_matter(text)
    if matter.flaws:
        flaw = matter.flaws[0]
        raise HoldfastError("INVALID_INPUT", f"line {flaw.line}: {flaw.reason}", "mend it and try again.")
    if not matter.body.strip():
        raise HoldfastError("INVALID_INPUT", "the body is empty, so nothing was saved", "write it below the last ---.")
    if not matter.entries:
        return before | {"body": matter.body}
    fields: _Values = {key: value for key, value in matter.fields.items() if value and key not in _STORED_ONLY}
    if fields.get("status") in ("active", "candidate"):
        del fields["status"]
    for key in ("tags", "aliases", "anchors"):
        if isinstance(fields.get(key), str):
            fields[key] = fields[key].split(",")
    if isinstance(fields.get("guard"), str):
        fields["guard"] = TRUTH.get(fields["guard"].lower(), fields["guard"])
    return {key: [] for key, value in _BLANK.items() if value == []} | fields | {"body": matter.body}


def _edited(text: str, read: Callable[[str], _Values]) -> _Values:
    """What `read` makes of the text once the person has saved it. If it refuses, their file is kept."""
    import tempfile

    descriptor, path = tempfile.mkstemp(prefix="holdfast-", suffix=".md")
    with open(descriptor, "w", encoding="utf-8", newline="") as file:
        file.write(text)
    saved = text
    try:
        status = _run_editor(path)
        with open(path, "rb") as typed:
            saved = decode(typed.read())
        if status:
            raise HoldfastError("INVALID_INPUT", f"the editor ended with status {status}", "nothing was saved.")
        result = read(saved)
    except HoldfastError as error:
        if saved != text:
            raise HoldfastError(error.code, error.message, f"{error.hint} What you typed is in {path}.") from None
        os.unlink(path)
        raise
    os.unlink(path)
    return result


def _chosen_editor() -> str:
    return os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()


def _run_editor(path: str) -> int:
    import subprocess

    # As for git, the variable is a shell command: it may hold options and quotes.
    editor = _chosen_editor() or ("notepad" if os.name == "nt" else "vi")
    command = f'{editor} "{path}"' if os.name == "nt" else ["/bin/sh", "-c", f'{editor} "$@"', "holdfast", path]
    # When the result is piped, the editor must not draw into it.
    screen = None if sys.stdout.isatty() else 2
    return subprocess.run(command, shell=os.name == "nt", stdout=screen, check=False).returncode
