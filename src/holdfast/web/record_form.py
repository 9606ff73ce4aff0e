"""A record as the text of the editor's fields, and those fields as an operation's."""

from difflib import unified_diff

from holdfast.model.errors import HoldfastError
from holdfast.model.proofs import proof_in
from holdfast.model.records import Record, Triggers, derived_id

Form = dict[str, str]


def form_of(record: Record) -> Form:
    """The fields as the editor shows them. Mask the record first if they go on a page."""
    triggers = record.triggers or Triggers()
    return {
        "title": record.title,
        "kind": record.kind,
        "scope": record.scope,
        "tags": ", ".join(record.tags),
        "aliases": "\n".join(record.aliases),
        "sources": "\n".join(source.reference for source in record.sources),
        "anchors": "\n".join(anchor.target for anchor in record.anchors),
        "expires": record.expires or "",
        "access": record.access,
        "applies": "\n".join(record.applies or ()),
        "commands": "\n".join(triggers.commands),
        "errors": "\n".join(triggers.errors),
        "guard": "yes" if record.guard else "no",
        "proof": record.proof or "",
        "body": record.prose,
    }


def differing(one: Form, other: Form) -> list[str]:
    """The names of the fields that differ."""
    return [name for name in one if one[name].strip() != other[name].strip()]


def marks(form: Form) -> str:
    """A short mark for each field, by which a later request tells the fields that nobody touched."""
    return ".".join(derived_id(text.strip()) for text in form.values())


def merged(typed: Form, opened_as: str, present: Form) -> Form:
    """What was typed, with the present value in each field that is still as the form opened."""
    compared = zip(typed, marks(typed).split("."), opened_as.split("."), strict=False)
    return typed | {name: present[name] for name, now, then in compared if now == then}


def fields_of(form: Form, before: Record, names: list[str]) -> dict[str, object]:
    """Some of the form's fields as an operation's. A source that was there before keeps its kind."""
    for name, label in (("title", "title"), ("body", "text")):
        if name in names and not form[name].strip():
            raise HoldfastError("INVALID_INPUT", f"the {label} is empty", "nothing was saved.")
    proof, in_body = form["proof"].strip(), proof_in(form["body"])
    if in_body and proof not in ("", in_body):
        raise HoldfastError("INVALID_INPUT", "the text has a proof, and so has the Proof field", "keep one of them.")
    known = {source.reference: source.to_json() for source in before.sources}
    # A tag may hold a comma, so the old ones are split only if the field was touched.
    tags = before.tags if form["tags"].strip() == ", ".join(before.tags) else items(form["tags"], ",")
    fields: dict[str, object] = {
        **form,
        **{name: items(form[name]) for name in ("aliases", "anchors", "applies", "commands", "errors")},
        "tags": tags,
        "sources": [known.get(reference, reference) for reference in items(form["sources"])],
        "guard": form["guard"] == "yes",
        "proof": in_body or proof,
    }
    return {f"trigger_{name}" if name in ("commands", "errors") else name: fields[name] for name in names}


def items(text: str, separator: str = "\n") -> list[str]:
    """The items of a field that holds a list."""
    return [item.strip() for item in text.split(separator) if item.strip()]


def difference(saved: Form, typed: Form) -> str:
    """A unified diff of two forms."""

    def lines(form: Form) -> list[str]:
        fields = [f"{name}: {', '.join(items(text))}" for name, text in form.items() if name != "body" and text]
        return [*fields, "", *form["body"].strip().split("\n")]

    return "\n".join(unified_diff(lines(saved), lines(typed), lineterm="", n=1))
