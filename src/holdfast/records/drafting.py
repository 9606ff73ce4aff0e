"""The fields that `add`, `propose`, `supersede` and `edit` share, as flags or as JSON."""

from typing import Annotated, Any, ClassVar

from holdfast.model.errors import HoldfastError
from holdfast.model.limits import BATCH_BYTES
from holdfast.model.records import KINDS, Access, Kind, RecordDraft, Scope, Source, Triggers, adapt_record_fields
from holdfast.model.requests import Flag, WriteRequest
from holdfast.model.shape import Doc, Verbatim


class DraftFields(WriteRequest, kw_only=True):
    """One record's fields, each of which may be left out."""

    kind: Annotated[Kind | None, Doc("What sort of record it is.")] = None
    title: Annotated[str | None, Doc("The claim, in one line.")] = None
    body: Annotated[str | None, Doc("Markdown that makes sense on its own.")] = None
    sources: Annotated[list[Source] | None, Doc("A source: a path, issue, URL, commit or a few words.")] = None
    tags: Annotated[list[str] | None, Doc("Labels to filter by.")] = None
    aliases: Annotated[list[str] | None, Flag("alias", "aliases"), Doc("Other names to find it by.")] = None
    anchors: Annotated[list[str] | None, Doc("Its code: a folder, glob, file, FILE::SYMBOL or FILE:4-9.")] = None
    supersedes: Annotated[list[str] | None, Flag("supersedes"), Doc("The ids of records that it replaces.")] = None
    expires: Annotated[str | None, Doc("The date or time from which it is no longer retrieved.")] = None
    access: Annotated[Access | None, Doc("`human` keeps it from every agent.")] = None
    proof: Annotated[str | None, Verbatim, Doc("A few lines of `sh` that exit 0 while the claim holds.")] = None
    applies: Annotated[list[str] | None, Flag("applies"), Doc("A path or glob where it matters. Never stale.")] = None
    triggers: Annotated[Triggers | None, Doc("The commands and errors that bring it to an agent.")] = None
    guard: Annotated[bool | None, Doc("Refuse a triggering command once, with the record as the reason.")] = None
    trigger_commands: Annotated[list[str] | None, Doc("Sets `triggers.commands`: a command's leading words.")] = None
    trigger_errors: Annotated[list[str] | None, Doc("Sets `triggers.errors`: part of an error message.")] = None

    @classmethod
    def adapt(cls, value: object) -> object:
        return adapt_record_fields(value)

    def given(self, triggers: Triggers | None = None) -> dict[str, Any]:
        """The record's fields that were given. A flag for one list of triggers keeps the other from `triggers`."""
        fields = {name: value for name in RecordDraft.defaults if (value := getattr(self, name)) is not None}
        for name, items in (("commands", self.trigger_commands), ("errors", self.trigger_errors)):
            if items is not None:
                fields["triggers"] = fields.get("triggers", triggers or Triggers()).replace(**{name: items})
        return fields

    def draft(self, **defaults: Any) -> RecordDraft:
        """The fields as a whole draft."""
        fields = defaults | self.given()
        for name in ("kind", "title", "body"):
            if name not in fields:
                choices = f": one of {', '.join(KINDS)}" if name == "kind" else ""
                hint = f"give --{name}, or `{name}` in the JSON input{choices}."
                raise HoldfastError("INVALID_INPUT", f"{name} is missing", hint)
        return RecordDraft(**fields)


class Drafts(DraftFields):
    """One record by its fields, or several in `records`."""

    input_limit: ClassVar[int] = BATCH_BYTES

    records: Annotated[list[RecordDraft] | None, Flag(), Doc("Several records, all written or none.")] = None
    scope: Annotated[Scope | None, Doc("Where it goes: by default, the project or beside what it replaces.")] = None

    @classmethod
    def from_input(cls, payload: object) -> object:
        return {"records": payload} if isinstance(payload, list) else payload

    def drafts(self) -> list[RecordDraft]:
        """The records asked for."""
        if self.records is None:
            return [self.draft()]
        if given := self.given():
            message = f"{next(iter(given))} cannot be given beside a list of records"
            raise HoldfastError("INVALID_INPUT", message, "put it in each record of the list.")
        return self.records

    @property
    def where(self) -> str:
        """How errors name the records."""
        return "" if self.records is None else "records"
