"""Records: what one holds, what it is called, and who may retrieve it."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal, get_args

from holdfast.model.errors import HoldfastError
from holdfast.model.ids import random_id
from holdfast.model.proofs import proof_in, without_proof
from holdfast.model.shape import Doc, Shape, Verbatim
from holdfast.model.text import folded
from holdfast.model.times import epoch_seconds, parse_time

FORMAT = 1
SHORTEST_PREFIX = 4

Kind = Literal["decision", "fact", "procedure", "checkpoint", "glossary", "plan"]
Status = Literal["candidate", "active", "superseded", "archived", "rejected"]
Scope = Literal["project", "global", "local"]
Access = Literal["all", "human"]
SourceKind = Literal["conversation", "document", "issue", "url", "commit"]

KINDS: tuple[Kind, ...] = get_args(Kind)
FOLDERS: dict[Kind, str] = {
    "decision": "decisions",
    "fact": "facts",
    "procedure": "procedures",
    "checkpoint": "checkpoints",
    "glossary": "glossary",
    "plan": "plans",
}
KIND_OF_FOLDER = {folder: kind for kind, folder in FOLDERS.items()}
# The statuses of a record that has been through review, whatever became of it afterwards.
APPROVED: tuple[Status, ...] = ("active", "superseded", "archived")

_KIND_NAMES: dict[str, Kind] = {**KIND_OF_FOLDER, **{kind: kind for kind in KINDS}, "adr": "decision"}
_ID_ALPHABET = "abcdefghjkmnpqrstvwxyz0123456789"
_ID_LETTERS = 22
_SLUG_LENGTH = 48


class Source(Shape):
    """Where a record's claim comes from. The reference alone will do: its kind is told from its form."""

    kind: Annotated[SourceKind, Doc("What the reference names.")]
    reference: Annotated[str, Doc("A path, issue number, URL, commit, or a few words.")]

    @classmethod
    def adapt(cls, value: object) -> object:
        if isinstance(value, str):
            value = {"reference": value}
        if isinstance(value, dict) and value.get("kind") is None and isinstance(value.get("reference"), str):
            return value | {"kind": source_kind(value["reference"])}
        return value


class Anchor(Shape):
    """A record's tie to code, as stored. A hand-written one may have a target alone."""

    target: str
    commit: str | None = None
    fingerprint: str | None = None
    uses: Annotated[str | None, Doc("A hash of the constants and helpers that the code used.")] = None


class Triggers(Shape):
    """When a record matters. Neither list holds regular expressions."""

    commands: Annotated[list[str], Doc("The leading words of commands. `*` matches any text.")] = []
    errors: Annotated[list[str], Doc("Literal fragments of error messages.")] = []

    @classmethod
    def adapt(cls, value: object) -> object:
        if not isinstance(value, dict):
            return value
        return {key: [item] if isinstance(item, str) and item[:2] != '["' else item for key, item in value.items()}


class RecordDraft(Shape):
    """A record as it is given to `add`, `propose` or `supersede`."""

    kind: Annotated[Kind, Doc("What sort of record it is.")]
    title: Annotated[str, Doc("The claim, in one line.")]
    body: Annotated[str, Doc("Markdown that makes sense on its own.")]
    sources: Annotated[list[Source], Doc("Where the claim comes from. A proposal needs at least one.")] = []
    tags: Annotated[list[str], Doc("Labels to filter by.")] = []
    aliases: Annotated[list[str], Doc("Other names to find it by.")] = []
    anchors: Annotated[list[str], Doc("Code that it governs: a folder, glob, file, FILE::SYMBOL or FILE:40-52.")] = []
    supersedes: Annotated[list[str], Doc("The ids of records that it replaces.")] = []
    expires: Annotated[str | None, Doc("The date or time from which it is no longer retrieved.")] = None
    access: Annotated[Access | None, Doc("`human` keeps it from every agent.")] = None
    proof: Annotated[str | None, Doc("A few lines of `sh` that exit 0 while the claim holds.")] = None
    applies: Annotated[list[str] | None, Doc("Paths or globs where it is relevant. They never make it stale.")] = None
    triggers: Annotated[Triggers | None, Doc("The commands and errors that bring it to an agent.")] = None
    guard: Annotated[bool | None, Doc("Refuse a triggering command once, with the record as the reason.")] = None

    @classmethod
    def adapt(cls, value: object) -> object:
        return adapt_record_fields(value)

    def record_fields(self) -> dict[str, Any]:
        """The fields of a checked draft, whose proof is in its body, as a `Record` takes them."""
        return {name: value for name, value in self.values().items() if name != "proof"}


class Record(Shape):
    """One fact, decision, procedure, checkpoint, glossary term or plan.

    `scope` is a `Scope`, or `attached`. `path` is relative to the repository for a project record.
    """

    id: str
    kind: Kind
    title: str
    body: Annotated[str, Verbatim]
    status: Status = "active"
    scope: str = "project"
    path: str = ""
    tags: list[str] = []
    aliases: list[str] = []
    sources: list[Source] = []
    anchors: list[Anchor] = []
    supersedes: list[str] = []
    expires: str | None = None
    access: Access = "all"
    created: str | None = None
    proposed_by: str | None = None
    approved_by: str | None = None
    applies: list[str] | None = None
    triggers: Triggers | None = None
    guard: bool | None = None

    @property
    def proof(self) -> str | None:
        """The script in the body's `sh proof` block."""
        return proof_in(self.body)

    @property
    def prose(self) -> str:
        """The body less its proof: what is searched, and quoted to an agent."""
        return without_proof(self.body)

    @property
    def places(self) -> list[str]:
        """The targets that it is about: those of its anchors, then where it `applies`."""
        return [*(anchor.target for anchor in self.anchors), *(self.applies or ())]

    def delivery(self) -> dict[str, str]:
        """Where and when the record is brought to an agent, as labelled text for a reader."""
        triggers = self.triggers or Triggers()
        lists = {
            "applies to": self.applies or [],
            "guards the commands" if self.guard else "on the commands": triggers.commands,
            "on the errors": triggers.errors,
        }
        return {label: ", ".join(f"`{item}`" for item in items) for label, items in lists.items() if items}

    def draft(self) -> RecordDraft:
        """The part of the record that its author wrote."""
        written = {name: getattr(self, name) for name in RecordDraft.defaults if name != "proof"}
        return RecordDraft(**written).replace(anchors=[anchor.target for anchor in self.anchors])


def adapt_record_fields(value: object) -> object:
    """A record's JSON, with a kind in any letter case, one item for a list, and an anchor as `show` prints it."""
    if not isinstance(value, dict):
        return value
    fields = dict(value)
    if isinstance(fields.get("kind"), str):
        fields["kind"] = kind_named(fields["kind"]) or fields["kind"]
    for name in ("sources", "supersedes", "applies"):
        item = fields.get(name)
        if isinstance(item, dict) or (isinstance(item, str) and not item.startswith("[")):
            fields[name] = [item]
    if isinstance(fields.get("anchors"), list):
        fields["anchors"] = [item.get("target", item) if isinstance(item, dict) else item for item in fields["anchors"]]
    return fields


def kind_named(name: str) -> Kind | None:
    """The kind that a word stands for, in any letter case, singular or plural."""
    return _KIND_NAMES.get(name.strip().lower())


def source_kind(reference: str) -> SourceKind:
    """The kind of source that a bare reference looks like."""
    reference = reference.strip()
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]{0,20}://", reference):
        return "url"
    if re.fullmatch(r"(?:[\w.-]+/[\w.-]+)?[#!]\d+|[A-Z][A-Z0-9]+-\d+|(?i:issue|pr) #?\d+", reference):
        return "issue"
    if re.fullmatch(r"[0-9a-f]{7,64}", reference):
        return "commit"
    if " " not in reference and re.search(r"/|\.[A-Za-z]", reference):
        return "document"
    return "conversation"


def expiry(record: Record) -> float | None:
    """When the record expires, in seconds since the epoch."""
    return seconds_at(record.expires) if record.expires else None


def seconds_at(text: str) -> float | None:
    """An ISO 8601 date or time in seconds since the epoch, in UTC if it names no zone; None if it is neither."""
    try:
        return epoch_seconds(parse_time(text))
    except HoldfastError:
        return None


def new_id() -> str:
    """A random id, so that branches never collide."""
    return random_id()


def is_id(text: str) -> bool:
    """Whether the text can be a record's id. People may choose their own, and it becomes part of a file's name."""
    return re.fullmatch(r"[^\W_][\w.-]{0,63}", text) is not None and text == text.lower()


def derived_id(seed: str) -> str:
    """The id that `seed` always gives, for what has none of its own."""
    from hashlib import sha256

    first, *rest = sha256(seed.encode("utf-8", "replace")).digest()[:10]
    return _ID_ALPHABET[first % _ID_LETTERS] + "".join(_ID_ALPHABET[byte % 32] for byte in rest)


def title_line(text: str) -> str:
    """A title on one line, and otherwise as typed."""
    return " ".join(filter(None, map(str.strip, text.splitlines())))


def text_digest(title: str, body: str) -> str:
    """Equal for two records that have the same text, up to case and spacing."""
    from hashlib import sha256

    return sha256(f"{folded(title)}\n{folded(body)}".encode("utf-8", "replace")).hexdigest()[:20]


def slug(title: str) -> str:
    """The title as whole lower-case ASCII words: legal on every file system, and never normalised by one."""
    import unicodedata

    letters = unicodedata.normalize("NFKD", title[: 8 * _SLUG_LENGTH].casefold())
    words = re.findall(r"[a-z0-9]+", "".join(char for char in letters if not unicodedata.combining(char)))
    joined = "-".join(words)
    if len(joined) <= _SLUG_LENGTH:
        return joined
    return joined[: _SLUG_LENGTH + 1].rpartition("-")[0] or joined[:_SLUG_LENGTH]


def file_name(record: Record) -> str:
    """Where a new record goes, relative to the root of its store."""
    return f"{FOLDERS[record.kind]}/{slug(record.title) or record.kind}-{record.id}.md"


def is_record_path(name: str) -> bool:
    """Whether a path relative to a store's root is a record: Markdown in a subfolder, other than its index."""
    folder, _, file = name.rpartition("/")
    hidden = name.startswith(".") or "/." in name
    return bool(folder) and not hidden and file.lower().endswith(".md") and file.lower() != "memory.md"
