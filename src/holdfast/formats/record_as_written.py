"""A record whose file is still just as Holdfast wrote it, read in one match.

Any other file is left to `record_file`, and a test holds the two readers to the same result. Without this one, a
first `check` of 1,000 records takes 1.5 times as long (`benchmarks/anchors/speed.py`), which is far past its target.
"""

import re
from typing import Any

from holdfast.model.records import FORMAT, Anchor, Record, Source

_SCALAR = r'(?:\w[\w./@+:-]*+(?<!:)(?: [\w./@+-]++|(?!))*+|"[^"\\\s](?:[^"\\\n]*+(?<!\s))?")'
_WORDS = r"\[([\w-]++(?:, [\w-]++|(?!))*+)\]"
_SOURCE = rf"(?m)^  - {{kind: (conversation|document|issue|url|commit), reference: ({_SCALAR})}}\n"
_ANCHOR = rf'(?m)^  - {{target: ({_SCALAR}), commit: ("\w++"|\w++), fingerprint: "([\w:.]++)"(?:, uses: (u\w++))?}}\n'
_FILE = (
    rf"---\nformat: {FORMAT}\nid: ([a-z0-9]{{10}})\nkind: (decision|fact|procedure|checkpoint|glossary|plan)\n"
    r'title: (\w[^#\n]*+|"[^"\\\n]++")\nstatus: (active|superseded|archived)\n'
    rf"(?:tags: {_WORDS}\n)?(?:sources:\n((?:  - .++\n|(?!))++))?(?:anchors:\n((?:  - .++\n|(?!))++))?"
    rf"(?:supersedes: {_WORDS}\n)?created: ([\dTZ:-]++)\n"
    r"(?:proposed_by: (\w[\w.@+:-]*+)\n)?(?:approved_by: (\w[\w.@+:-]*+)\n)?---\n(?=\S)"
)


def read_as_written(text: str, path: str, scope: str) -> tuple[Record, int] | None:
    """The record and the line on which its body starts, or None when the file needs the full reader."""
    match = re.match(_FILE, text)
    if match is None:
        return None
    fields: tuple[Any, ...] = match.groups("")
    record_id, kind, title, status, tags, source_lines, anchor_lines, supersedes, created, proposer, approver = fields
    title = title[1:-1] if title[0] == '"' else title
    sources, anchors = re.findall(_SOURCE, source_lines), re.findall(_ANCHOR, anchor_lines)
    if (len(sources), len(anchors)) != (source_lines.count("\n"), anchor_lines.count("\n")):
        return None
    if title != title.strip() or not title.isprintable():
        return None
    record = Record(
        record_id,
        kind,
        title,
        text[match.end() :].rstrip(),
        status,
        scope,
        path,
        tags.split(", ") if tags else [],
        [],
        [Source(source_kind, reference.strip('"')) for source_kind, reference in sources],
        [Anchor(target.strip('"'), commit.strip('"'), taken, uses or None) for target, commit, taken, uses in anchors],
        supersedes.lower().split(", ") if supersedes else [],
        None,
        "all",
        created,
        proposer or None,
        approver or None,
    )
    return record, text.count("\n", 0, match.end()) + 1
