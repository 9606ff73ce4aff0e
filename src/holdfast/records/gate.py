"""The checks that can refuse a draft. The flags that only advise a reviewer are in `review/flags.py`."""

import re
import time
from functools import cached_property

from holdfast.formats.payload import check_size
from holdfast.formats.record_file import conflict_line, render_record
from holdfast.model.access import may_retrieve
from holdfast.model.errors import HoldfastError
from holdfast.model.limits import RECORD_BYTES
from holdfast.model.paths import inside, listed_patterns
from holdfast.model.proofs import proof_in, with_proof
from holdfast.model.proposals import Candidate
from holdfast.model.records import Record, RecordDraft, Triggers, text_digest, title_line
from holdfast.model.secret_check import refuse_secrets
from holdfast.model.text import one_line, unix_lines
from holdfast.model.times import parse_time
from holdfast.model.validation import parse_value
from holdfast.records.candidates import visible
from holdfast.records.lookup import Lookup
from holdfast.records.results import ShownRecord, shown_candidate

# Room for the line that names the reviewer, so that whatever is proposed can also be approved.
_APPROVAL_BYTES = 256


def field(where: str, name: str) -> str:
    """The path of a draft's field in the input."""
    return f"{where}.{name}" if where else name


def checked_draft(draft: RecordDraft, where: str) -> RecordDraft:
    """The draft as it will be stored, unless it could not be read back or holds a secret."""
    triggers = draft.triggers or Triggers()
    lists = (draft.tags, draft.aliases, draft.anchors, draft.applies or [], triggers.commands, triggers.errors)
    size = len(draft.title) + len(draft.body) + len(draft.proof or "") + sum(len(each) for one in lists for each in one)
    check_size(size + sum(len(source.reference) for source in draft.sources), where or "the record", RECORD_BYTES)
    refuse_secrets(draft, where)
    title, body = title_line(draft.title), unix_lines(draft.body).lstrip("\n").rstrip()
    if not title:
        raise HoldfastError("INVALID_INPUT", f"{field(where, 'title')} is empty", "state the claim in one line.")
    if draft.proof is not None:
        body = _body_with_proof(body, draft.proof, where)
    if line := conflict_line(body):
        message = f"{field(where, 'body')}, line {line}, looks like a merge conflict marker"
        hint = "a file with one is never served. If it is meant, indent the line."
        raise HoldfastError("INVALID_INPUT", message, hint)
    if draft.expires:
        parse_time(draft.expires, field(where, "expires"))
    tags, aliases = (list(dict.fromkeys(filter(None, map(title_line, words)))) for words in (draft.tags, draft.aliases))
    if (title, tags, aliases) != (draft.title, draft.tags, draft.aliases):
        # Joining lines may have put a value beside its name.
        refuse_secrets({"title": title, "tags": tags, "aliases": aliases}, where)
    return _with_checked_delivery(draft, where).replace(title=title, body=body, tags=tags, aliases=aliases, proof=None)


def _body_with_proof(body: str, given: str, where: str) -> str:
    script = unix_lines(parse_value(str, given, field(where, "proof")))
    if fenced := re.fullmatch(r"(?s)(`{3,})[\w ]*\n(.*)\n\1", script):  # Pasted with its fence.
        script = fenced[2].strip()
    body = with_proof(body, script)
    if proof_in(body) != (script or None):
        message = f"{field(where, 'body')} leaves a code fence open, which would hide the proof"
        raise HoldfastError("INVALID_INPUT", message, "close the fence.")
    return body


def _with_checked_delivery(draft: RecordDraft, where: str) -> RecordDraft:
    """The draft with `applies`, `triggers` and `guard` in their stored spelling, and None where they are empty."""
    given = draft.triggers or Triggers()
    applies = [
        _pattern(each, field(where, "applies")) for text in draft.applies or () for each in listed_patterns(text)
    ]
    triggers = Triggers(*(list(dict.fromkeys(items)) for items in (given.commands, given.errors)))
    if any("\n" in unix_lines(text) for text in (*applies, *triggers.commands, *triggers.errors)):
        message = f"an item of {field(where, 'applies')} or {field(where, 'triggers')} has several lines"
        raise HoldfastError("INVALID_INPUT", message, "give each path, command or fragment as its own item.")
    if any(not command.strip("* ") for command in triggers.commands):
        message = f"{field(where, 'triggers.commands')} would match every command"
        raise HoldfastError("INVALID_INPUT", message, 'give a command\'s leading words, such as "twine upload".')
    if draft.guard and not triggers.commands:
        message = f"{field(where, 'guard')} is set, but there is no command to guard"
        raise HoldfastError("INVALID_INPUT", message, "name one with --trigger-command, or in `triggers.commands`.")
    return draft.replace(
        applies=list(dict.fromkeys(applies)) or None,
        triggers=triggers if triggers.commands or triggers.errors else None,
        guard=draft.guard or None,
    )


def _pattern(text: str, where: str) -> str:
    if "::" in text:
        raise HoldfastError("INVALID_INPUT", f"{where} takes paths and globs", "give a symbol as an anchor.")
    return "./" if text in (".", "./") else inside(text, where) + "/" * text.endswith(("/", "\\"))


def check_fits(record: Record, where: str) -> None:
    """Refuse a record whose file would be past the limit."""
    spare = 0 if record.approved_by else _APPROVAL_BYTES
    check_size(len(render_record(record).encode("utf-8", "replace")) + spare, where or "the record", RECORD_BYTES)


def missing_source(where: str) -> HoldfastError:
    """The refusal of a proposal that cites nothing."""
    hint = "say where it comes from, so that a reviewer can check it: a path, an issue, a URL, a commit or a few words."
    return HoldfastError("INVALID_INPUT", f"{field(where, 'sources')} is empty, and a proposal needs a source", hint)


def duplicate(where: str, known: ShownRecord) -> HoldfastError:
    """The error for a draft that repeats a record or a candidate."""
    if known.status == "rejected":
        state = f"was rejected: {one_line(known.reason)}" if known.reason else "was rejected"
        hint = "propose it again only with what has changed since."
    elif known.status == "candidate":
        state, hint = "awaits review", "there is nothing more to do until a person has reviewed it."
    else:
        state, hint = f"is {known.status}", f"to correct that record, use `holdfast supersede {known.id}`."
    return HoldfastError("DUPLICATE", f"{where or 'this'} is the same as {known.id}, which {state}", hint)


class Repeats:
    """Finds what has the same title and body as a draft, up to case and spacing."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup

    def of(self, draft: RecordDraft, *, retired_too: bool) -> ShownRecord | None:
        """An active record, else a pending one, else a rejected one. With `retired_too`, any stored record counts.

        A draft may repeat the record that it replaces: that is how anchors or an expiry are corrected.
        """
        digest = text_digest(draft.title, draft.body)
        replaced = tuple(name.lower() for name in draft.supersedes)
        stored = [each for each in self._lookup.records.with_text(digest) if not each.id.startswith(replaced)]
        if active := [each for each in stored if may_retrieve(each, is_agent=False, now=time.time())]:
            return ShownRecord.of(active[0])
        if candidate := self._proposed.get(digest):
            return shown_candidate(self._lookup.workspace, candidate)
        others = [each for each in stored if retired_too or each.status in ("candidate", "rejected")]
        return ShownRecord.of(others[0]) if others else None

    @cached_property
    def _proposed(self) -> dict[str, Candidate]:
        inbox = self._lookup.inbox
        proposed = (each for each in (*inbox.rejected(), *inbox.pending()) if each.proposal.is_record)
        return {
            text_digest(each.proposal.record.title, each.proposal.record.body): each
            for each in visible(self._lookup.workspace, proposed)
        }
