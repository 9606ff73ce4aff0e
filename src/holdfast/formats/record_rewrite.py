"""Changing a record's file while keeping the rest: unknown keys, comments, order, line ends and encoding."""

import re

from holdfast.formats.front_matter import Entry, FrontMatter, read_front_matter
from holdfast.formats.record_file import APPLIES_KEYS, Problem, read_record, stored_fields
from holdfast.formats.yaml_values import Value, without_comment, write_entry, write_inline
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Record
from holdfast.model.text import decode, lossless_codec, unix_lines

_OWN_ITEM_KEYS = ("kind", "reference", "target", "commit", "fingerprint", "uses")


def rewrite_record(data: bytes, record: Record) -> bytes:
    """The file changed to hold `record`. Only the lines of fields that differ are touched."""
    reading = read_record(data, record.path, record.scope)
    if reading.record is None or reading.problem:
        raise refusal_to_rewrite(reading.problem or Problem(record.path, 1, "it is not a record"))
    old, new = stored_fields(reading.record), stored_fields(record)
    changes = {key: new.get(key) for key in new | old if new.get(key) != old.get(key)}
    new_body = record.body if record.body != reading.record.body else None
    if new_body is not None and "title" not in read_front_matter(decode(data)).fields:
        changes["title"] = record.title  # It came from a heading, which the new body may lack.
    if new_body is not None and reading.record.proof:
        changes["proof"] = None  # If it was given as a key, the new body now has the last word.
    if "applies" in changes:
        changes = dict.fromkeys(APPLIES_KEYS) | changes
    data = rewrite_fields(data, changes, new_body)
    if problem := read_record(data, record.path, record.scope).problem:  # Such as a YAML alias that lost its anchor.
        raise HoldfastError("INVALID_INPUT", f"this change would spoil {problem}", "make it by hand in that file.")
    return data


def refusal_to_rewrite(problem: Problem) -> HoldfastError:
    """The error for a write to a record's file that could not be read cleanly."""
    if problem.code == "FORMAT_UNSUPPORTED":
        return HoldfastError("FORMAT_UNSUPPORTED", str(problem), "upgrade Holdfast; the file was left as it is.")
    return HoldfastError("INVALID_INPUT", str(problem), "mend that line by hand; the file was left as it is.")


def rewrite_fields(data: bytes, changes: dict[str, Value | None], body: str | None = None) -> bytes:
    """The file with some fields set, or removed where the value is None, and with a new body if one is given."""
    if not changes and body is None:
        return data
    codec = lossless_codec(data)
    whole = data.decode(*codec)
    text = whole.removeprefix("\ufeff")
    lines = re.findall(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++", text)
    ending = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    matter = read_front_matter(unix_lines(text))
    head, tail = lines[: matter.body_line - 1], lines[matter.body_line - 1 :]
    head = _changed_head(head or [f"---{ending}"] * 2, matter, changes, ending)
    if body is not None:
        head[-1] = head[-1].rstrip("\r\n") + ending
        tail = [line + ending for line in body.split("\n")]
    try:
        return "".join([whole.removesuffix(text), *head, *tail]).encode(*codec)
    except UnicodeEncodeError:  # The new text does not fit the old code page.
        return rewrite_fields(decode(data).replace("\n", ending).encode(), changes, body)


def _changed_head(head: list[str], matter: FrontMatter, changes: dict[str, Value | None], ending: str) -> list[str]:
    if any(not entry.key for entry in matter.entries):
        # Indented or JSON front matter has no line of its own for a key, so it is written out afresh.
        fields = {key: value for key, value in (matter.fields | changes).items() if value is not None}
        fresh = [line + ending for key, value in fields.items() for line in write_entry(key, value)]
        return [*head[: matter.entries[0].start], *fresh, head[-1]]
    present = {entry.key for entry in matter.entries}
    for key, value in changes.items():
        if key not in present and value is not None:
            head[-1:-1] = [line + ending for line in write_entry(key, value)]
    for entry in reversed(matter.entries):
        if entry.key in changes:
            old_lines = [line.rstrip("\r\n") for line in head[entry.start : entry.end]]
            new_lines = _changed_entry(entry, old_lines, matter.fields[entry.key], changes[entry.key])
            head[entry.start : entry.end] = [line + ending for line in new_lines]
    return head


def _changed_entry(entry: Entry, lines: list[str], old: Value, new: Value | None) -> list[str]:
    comments = [line for line in lines[1:] if line.lstrip().startswith("#")]
    if new is None:
        return comments
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        new = [_with_unknown_keys(before, after) for before, after in zip(old, new, strict=True)]
        if len(entry.rest) == len(old) > 0 and all(line.lstrip().startswith("- ") for line in entry.rest):
            return _changed_items(lines, old, new)
    first, *rest = write_entry(entry.key, new)
    key_as_typed = re.split("[:\uff1a]", lines[0])[0]
    return [key_as_typed + first[len(entry.key) :] + _comment(entry.first), *comments, *rest]


def _changed_items(lines: list[str], old: list[Value], new: list[Value]) -> list[str]:
    """A list that has a line for each item, with only the lines of changed items written again."""
    pairs = zip(old, new, strict=True)
    result = lines[:1]
    for line in lines[1:]:
        indent, dash, item = line.partition("- ")
        if dash and not indent.strip():
            before, after = next(pairs)
            if before != after:
                line = f"{indent}- {write_inline(after)}{_comment(item)}"
        result.append(line)
    return result


def _with_unknown_keys(old: Value, new: Value) -> Value:
    if not isinstance(new, dict):
        return new
    if not isinstance(old, dict):
        return old if list(new.values()) == [old] else new
    return new | {key: value for key, value in old.items() if key.lower() not in _OWN_ITEM_KEYS}


def _comment(value: str) -> str:
    """The comment that ends a value's line, with the space before it."""
    quoted = r"""(?<![^\s\[{,])(?:"(?:[^"\\]|\\.|(?!))*+"|'(?:[^']|''|(?!))*+')"""
    masked = re.sub(quoted, lambda found: "_" * len(found[0]), value)
    comment = value[len(without_comment(masked)) :]
    return f" {comment}" if comment.startswith("#") else comment
