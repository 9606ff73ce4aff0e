"""A record's file: bytes to a record, and a new record to text."""

import re
from typing import TYPE_CHECKING

from holdfast.formats.access import MISPLACED_REASON, WITHHELD_NOTE, may_restrict, misplaced_front_matter, read_access
from holdfast.formats.record_as_written import read_as_written
from holdfast.model.access import is_human_only
from holdfast.model.limits import RECORD_BYTES, size_text
from holdfast.model.paths import listed_patterns
from holdfast.model.proofs import proof_in, with_proof
from holdfast.model.records import (
    FORMAT,
    KIND_OF_FOLDER,
    Anchor,
    Kind,
    Record,
    Source,
    SourceKind,
    Status,
    Triggers,
    derived_id,
    is_id,
    kind_named,
    seconds_at,
    source_kind,
    title_line,
)
from holdfast.model.shape import Shape, to_json
from holdfast.model.text import decode

if TYPE_CHECKING:  # A hook that meets only files as Holdfast wrote them needs neither.
    from holdfast.formats.front_matter import FrontMatter
    from holdfast.formats.yaml_values import Value

LARGEST_FILE = 2 * RECORD_BYTES + 2  # The limit, in UTF-16 with its mark.
APPLIES_KEYS = ("applies", "applies_to", "applies-to", "appliesto", "applyto")
TRUTH = {**dict.fromkeys(("true", "yes", "on", "1"), True), **dict.fromkeys(("false", "no", "off", "0"), False)}

_CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_NOTHING = ("", "~", "null", "none", "never")
# Besides Holdfast's own words, those that architecture decision records use.
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("", "active", "accepted", "approved"), "active"),
    **dict.fromkeys(("candidate", "proposed", "draft", "pending", "deferred"), "candidate"),
    **dict.fromkeys(("archived", "deprecated", "obsolete", "withdrawn"), "archived"),
    "superseded": "superseded",
    "rejected": "rejected",
}
_SOURCE_KINDS: dict[str, SourceKind] = {kind: kind for kind in ("conversation", "document", "issue", "url", "commit")}


class Problem(Shape):
    """What is wrong with a record's file. A file with a problem is never rewritten.

    `for_people` is true when the file may be human-only: its name repeats its title, so no agent is told of it.
    """

    path: str
    line: int
    reason: str
    code: str = "RECORD_INVALID"
    for_people: bool = False

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.reason}"


class Reading(Shape):
    """What a file turned out to hold. `record.body` starts on `body_line`, counted from 1.

    With a problem there may still be a record. If its status or access could not be read, its access is `human`.
    """

    record: Record | None
    body_line: int = 1
    problem: Problem | None = None


def read_record(data: bytes | str, path: str, scope: str = "project") -> Reading:
    """The record in a file, whatever its encoding. Never fails. Its status is the file's own: see `lifecycle`."""
    text = data[:LARGEST_FILE] if isinstance(data, str) else decode(data[:LARGEST_FILE])
    if len(data) > LARGEST_FILE or len(text) > RECORD_BYTES:
        advice = "split it, or move it among the documents"
        reason = f"it is larger than {size_text(RECORD_BYTES)} and is left out; {advice}"
        return Reading(None, 1, Problem(path, 1, reason, "LIMIT_EXCEEDED", may_restrict(text)))
    reading = _read(text, path, scope)
    if reading.problem and may_restrict(text):
        return reading.replace(problem=reading.problem.replace(for_people=True))
    return reading


def _read(text: str, path: str, scope: str) -> Reading:
    if not text.strip():
        return Reading(None)
    if line := conflict_line(text):
        return Reading(None, 1, Problem(path, line, "it has merge conflict markers, and is left out until they go"))
    if as_written := read_as_written(text, path, scope):
        return Reading(*as_written, None)
    from holdfast.formats.front_matter import read_front_matter

    matter = read_front_matter(text)
    fields = _Fields(matter)
    version = fields.text("format")
    if version and not re.fullmatch(rf"[0-{FORMAT}](?:\.0)?", version):
        reason = f"its format, {version[:20]}, is newer than this Holdfast reads; upgrade Holdfast"
        return Reading(None, 1, Problem(path, fields.line("format"), reason, "FORMAT_UNSUPPORTED"))
    record = fields.record(path, scope)
    blank_lines = len(matter.body) - len(matter.body.lstrip("\n"))
    return Reading(record, matter.body_line + blank_lines, fields.problem(path))


def conflict_line(text: str) -> int | None:
    """The line of the first merge conflict marker."""
    marker = _CONFLICT_MARKER.search(text) if "<<<<<<<" in text or ">>>>>>>" in text else None
    return text.count("\n", 0, marker.start()) + 1 if marker else None


class _Fields:
    """Reads a record's fields from front matter, noting each that makes no sense."""

    def __init__(self, matter: "FrontMatter") -> None:
        self._matter = matter
        self._values = matter.fields
        self._faults = [(flaw.line, flaw.reason) for flaw in matter.flaws]
        self._access, mistake = read_access(matter)
        self._faults += [mistake] if mistake else []
        self._withheld = bool(mistake) or any(re.search(r"(?i)\bstatus\b|<<", flaw.text) for flaw in matter.flaws)
        line, block = misplaced_front_matter(matter)
        status = block and re.search(r"""(?im)^status[ \t]*+[:=][ \t"']*+(\w++)""", block)
        if status and _STATUSES.get(status[1].lower(), "active") != "active":
            self._faults.append((line, MISPLACED_REASON))
            self._withheld = True

    def record(self, path: str, scope: str) -> Record:
        folder_kind, place = _place(path)
        kind = kind_named(self.text("kind") or self._loose("type")) or folder_kind
        status, triggers = self._status(kind), self._triggers()
        return Record(
            id=self._id() or derived_id(f"{scope}:{place}"),
            kind=kind,
            title=title_line(self._title() or _implied_title(self._matter.body, place)) or "Untitled",
            body=self._body(),
            status=status,
            scope=scope,
            path=path,
            tags=self._words("tags"),
            aliases=self._words("aliases"),
            sources=[_source(item) for item in self._mappings("sources", "reference")],
            anchors=[_anchor(item) for item in self._mappings("anchors", "target")],
            supersedes=[name.lower() for name in self._words("supersedes")],
            expires=self._expires(),
            access="human" if self._withheld else self._access,
            created=self._loose("created") or self._loose("promoted_at") or None,
            proposed_by=self._loose("proposed_by") or None,
            approved_by=self._loose("approved_by") or None,
            applies=self._applies(),
            triggers=triggers,
            guard=self._guard(triggers),
        )

    def problem(self, path: str) -> Problem | None:
        return next((Problem(path, line, why + WITHHELD_NOTE * self._withheld) for line, why in self._faults), None)

    def line(self, key: str) -> int:
        return next((entry.start + 1 for entry in self._matter.entries if entry.key == key), 1)

    def text(self, key: str) -> str:
        value = self._values.get(key, "")
        if isinstance(value, str):
            return value.strip()
        self._fault(key, "should be text")
        return ""

    def _loose(self, key: str) -> str:
        value = self._values.get(key)
        return value.strip() if isinstance(value, str) else ""

    def _fault(self, key: str, reason: str) -> None:
        self._faults.append((self.line(key), f"`{key}` {reason}"))
        self._withheld |= key == "status"

    def _id(self) -> str | None:
        given = self.text("id").lower()
        if is_id(given):
            return given
        if given:
            self._fault("id", "should be up to 64 letters, digits and hyphens")
        return None

    def _title(self) -> str:
        if not isinstance(self._values.get("title", ""), str):  # `title: [WIP]` is a list only to YAML.
            return next((entry.first for entry in self._matter.entries if entry.key == "title"), "")
        return self.text("title") or self._loose("name")

    def _status(self, kind: Kind) -> Status:
        """The status in the front matter, or else in a decision's text, where an ADR has it."""
        given = self.text("status").lower()
        if given in _STATUSES and given and not any(key.endswith("by") and key[0] in "sro" for key in self._values):
            return _STATUSES[given]
        from holdfast.formats.document_status import read_status, status_named

        if given not in _STATUSES and not status_named(given):
            self._fault("status", "should be active, superseded or archived")
        # In a fact, "Status: deprecated" is as likely to be said of its subject.
        matter = self._matter if kind == "decision" else self._matter.replace(body="")
        status = _STATUSES.get(read_status(matter, ".md").status, "active")
        if _STATUSES.get(given, "active") != "active":
            return _STATUSES[given]
        # A plan or a note that calls itself a draft is not thereby waiting for review.
        return "active" if status == "candidate" and not given and kind != "decision" else status

    def _expires(self) -> str | None:
        given = self.text("expires")
        if given.lower() in _NOTHING:
            return None
        if seconds_at(given) is None:
            self._fault("expires", "should be a date such as 2031-04-05")
            return None
        return given

    def _body(self) -> str:
        """The body, with the proof that someone gave as a key."""
        body, proof = self._matter.body.lstrip("\n").rstrip(), self._proof_key()
        if proof.lower() in _NOTHING:
            return body
        if proof_in(body) not in (None, proof):
            self._fault("proof", "is also in the body; keep one of the two")
            return body
        return with_proof(body, proof)

    def _applies(self) -> list[str] | None:
        """A leading slash is the repository's root, as in `.gitignore`."""
        texts = (",".join(self._words(key)) for key in APPLIES_KEYS)
        return [pattern.lstrip("/") or "./" for text in texts for pattern in listed_patterns(text)] or None

    def _proof_key(self) -> str:
        """An unquoted line is taken as typed: `[ -f x ]` is no list to a shell, nor `"a # b"` a comment."""
        entry = next((entry for entry in self._matter.entries if entry.key == "proof"), None)
        return entry.first if entry and not entry.rest and entry.first[:1] not in "\"'" else self.text("proof")

    def _triggers(self) -> Triggers | None:
        value = self._values.get("triggers")
        if not value or value in ("~", "null"):
            return None
        lists: dict[str, list[str]] = {"command": [], "error": []}
        for group in value if isinstance(value, list) else [value]:
            for key, given in group.items() if isinstance(group, dict) else [("command", group)]:
                for item in given if isinstance(given, list) else [given]:
                    if isinstance(item, str) and (name := key.lower().removesuffix("s")) in lists:
                        lists[name] += [item.strip()] if item.strip() not in ("", "~", "null") else []
                    else:
                        self._fault("triggers", "should have lists of `commands` and `errors`; quote any with a colon")
        return Triggers(*lists.values()) if any(lists.values()) else None

    def _guard(self, triggers: Triggers | None) -> bool | None:
        given = self.text("guard").lower()
        if given not in (*TRUTH, *_NOTHING):
            self._fault("guard", "should be true or false")
        elif TRUTH.get(given) and not (triggers and triggers.commands):
            self._fault("guard", "has no command to guard; list one in `triggers`, under `commands`")
        elif TRUTH.get(given):
            return True
        return None

    def _words(self, key: str) -> list[str]:
        value = self._values.get(key)
        if not value or value in ("~", "null"):
            return []
        items = value.split(",") if isinstance(value, str) else value
        words = [item.strip() for item in items if isinstance(item, str)]
        if isinstance(value, dict) or len(words) != len(items):
            self._fault(key, "should be a list of words; quote any that has a colon")
        return [word for word in words if word]

    def _mappings(self, key: str, main: str) -> list[dict[str, str]]:
        """The items of a list. Each is a mapping that has the key `main`, or is just that key's value."""
        value = self._values.get(key)
        if not value or value in ("~", "null"):
            return []
        mappings = []
        for item in value if isinstance(value, list) else [value]:
            given = item if isinstance(item, dict) else {main: item}
            mapping = {name.lower(): text for name, text in given.items() if isinstance(text, str) and text}
            if main not in mapping and len(mapping) == 1 and key == "sources":  # `- issue: 412`
                mapping = dict(zip(("kind", main), mapping.popitem(), strict=True))
            if main in mapping:
                mappings.append(mapping)
            elif item:
                self._fault(key, f"has an item with no {main}")
        return mappings


def _source(item: dict[str, str]) -> Source:
    kind = _SOURCE_KINDS.get(item.get("kind", "").lower()) or source_kind(item["reference"])
    return Source(kind=kind, reference=item["reference"])


def _anchor(item: dict[str, str]) -> Anchor:
    return Anchor(item["target"], item.get("commit"), item.get("fingerprint"), item.get("uses"))


def _place(path: str) -> tuple[Kind, str]:
    """The kind that a file's folder implies, and its path from that folder: the same wherever the store is."""
    parts = path.replace("\\", "/").split("/")
    for depth in range(len(parts) - 2, max(len(parts) - 5, -1), -1):
        if kind := KIND_OF_FOLDER.get(parts[depth].lower()):
            return kind, "/".join(parts[depth:])
    return "fact", "/".join(parts[-2:])


def _implied_title(body: str, place: str) -> str:
    if heading := re.match(r"\s*+#{1,6}[ \t]++(.+)|\s*+(.++)\n=++[ \t]*+(?:\n|$)", body):
        return heading[1] or heading[2]
    return place.rpartition("/")[2].rpartition(".")[0].replace("-", " ").replace("_", " ")


def stored_fields(record: Record) -> "dict[str, Value]":
    """The record's front matter, in order, less what is empty."""
    fields = {"format": str(FORMAT)} | {key: to_json(getattr(record, key)) for key in Record.defaults}
    if record.triggers:
        fields["triggers"] = {name: items for name, items in record.triggers.to_json().items() if items}
    fields["guard"] = "true" if record.guard else None
    omitted = ("body", "scope", "path", None if is_human_only(record) else "access")
    return {key: value for key, value in fields.items() if value and key not in omitted}


def render_record(record: Record) -> str:
    """The text of a new file for the record."""
    from holdfast.formats.yaml_values import write_entry

    header = [line for key, value in stored_fields(record).items() for line in write_entry(key, value)]
    return "\n".join(["---", *header, "---", record.body, ""])
