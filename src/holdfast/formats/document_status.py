"""A document's status and successor, as MADR, adr-tools, log4brains, PEPs and RFCs write them.

A status is read only where documents state their own: in front matter, in the lines or table that open the text, and
in a section called Status. Whatever is unclear is no status, since a wrong mark misleads more than none.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote

from holdfast.formats import markup
from holdfast.formats.front_matter import FrontMatter
from holdfast.model.documents import RETIRED, UNACCEPTED
from holdfast.model.text import one_line

_SUPERSEDED = r"super[sc]eded|replaced|obsoleted(?= by)"
_WORDS = {
    "partly superseded": rf"part(?:ly|ially) (?:{_SUPERSEDED})|(?:{_SUPERSEDED}) (?:in part|part(?:ly|ially))",
    "superseded": _SUPERSEDED,
    "deprecated": "deprecated|obsoleted?|retired|archived|outdated|reverted|revoked",
    "rejected": "rejected|declined|not accepted",
    "withdrawn": "withdrawn|abandoned|cancell?ed",
    "proposed": "proposed|proposal|pending|(?:(?:in|under) )?(?:review|discussion)|not yet accepted",
    "draft": "draft",
    "deferred": "deferred|postponed|on hold",
    "accepted": "accepted|approved|adopted|active|final|implemented|decided",
}
# A status stands alone, or goes on as one does. "Deprecated options are listed below" is a sentence.
_GOES_ON = (
    "by|on|in|as|at|and|but|for|from|with|since|until|after|following|because|due|see|per|via"
    "|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\\W+\\d+"
)
_ENDS = rf"(?=\s*(?:$|[^\w\s]|\d)|\s+(?:{_GOES_ON})\b)"
_LEADING = "(?i)(?:" + "|".join(f"({words})" for words in _WORDS.values()) + rf")\b(?!-\w){_ENDS}"
_STATUS_KEY = "(?:(?:adr|rfc|decision|document|current) )?status"
_SUCCESSOR_KEY = r"(?:super[sc]eded|replaced|obsoleted)[-_ ]?by"
_KEY = rf"(?i)({_STATUS_KEY}|{_SUCCESSOR_KEY}|super[sc]edes|replaces)"
_STATUS_HEADING = rf"(?i)[\W\d]*{_STATUS_KEY}\s*(?::|$)"
_SUCCESSOR = r"(?i)\b(?:(?:super[sc]eded|replaced|obsoleted|deprecated)(?: [^\[\]]{0,30}?)? by|in favou?r of)[:\s]+(.+)"
_BANNER = (
    r"(?i)(?:\w+[:!\]]+\s*)?this (?:adr|rfc|pep|decision|document|proposal|record|page)"
    r" (?:is|was|has been) (?:now |since |later )?(.+)"
)
# What stands where no successor is: nothing, "none yet", or a template's placeholder.
_NOBODY = (
    r"(?i)\W*(?:(?:n/?a|none|null|nil|not?|false|nothing|tbd)\b(?![-_.]\w)[^\d\]]*\]?)?"
    r"|[<{].*|.*\b(?:xxx+|nnn+|if applicable|if any)\b.*"
)
# A clause about the document itself. "ADR 3 is superseded by this one" is about another.
_AGAIN = (
    r"(?i)(?:^|[^\w\s]|\d{4})\s*(?:(?:and|but|since|now|later|then|\w+ly|it|this(?: \w+)?|is|was|has|been) ){0,5}?"
    rf"((?:part(?:ly|ially) )?(?:{_SUPERSEDED}) (?:in part )?by)\b:?\s*+(?!this\b)(.*)"
)
_DATE = r"\d{4}-\d\d-\d\d"
_HEAD_LINES = 60
_LONGEST_LINE = 400


class DocumentStatus(NamedTuple):
    """`status` is `accepted`, `partly superseded`, one of `RETIRED` or `UNACCEPTED`, or empty when none is stated.

    `successor` is a path from the repository's root where the document links to one, and otherwise its own words.
    `supersedes` are the paths of the documents that it says it replaces.
    """

    status: str = ""
    successor: str = ""
    supersedes: tuple[str, ...] = ()


def read_status(matter: FrontMatter, path: str) -> DocumentStatus:
    """The status that a document states. Never fails."""
    fields = [*_in_front_matter(matter), *_in_text(markup.without_comments(matter.body, path), path)]
    statuses = [(status_named(value), value) for key, value in fields if key.endswith("status")]
    status, stated = next((pair for pair in statuses if pair[0]), ("", ""))
    named = [value for key, value in fields if key.endswith("by") and not re.fullmatch(_NOBODY, value)]
    if named and status not in (*RETIRED, "partly superseded"):
        status = "superseded"
    if status in (*RETIRED, "partly superseded") and (inline := re.search(_SUCCESSOR, _plain(stated))):
        named.append(inline[1])
    replaced = [value for key, value in fields if key.endswith("es") and not re.search(r"(?i)\bpart", _prose(value))]
    return DocumentStatus(
        status,
        next(_linked(named[0], path), "") or _in_words(named[0]) if named else "",
        tuple(old for value in replaced for old in _linked(value, path) if old != path),
    )


def status_named(text: str) -> str:
    """The status that a value such as `Superseded by ADR 4` starts with, or nothing for a template's list of them."""
    text = re.sub(rf"^(?:\W|{_DATE})+", "", _plain(text))
    status, rest = _leading(text)
    if re.match(r"\s*[|/]", rest) and _leading(rest.lstrip(" |/"))[0]:
        return ""
    # As in "Accepted, later superseded by 4" and "Proposed -> Accepted".
    later = re.search(r"(?:->|→|[,;(]\s*(?:but )?(?:later|then|now))\s*(.+)", rest)
    if status and later and (last := _leading(later[1])[0]):
        return last
    again = re.search(_AGAIN, rest) if status == "accepted" else None
    return _leading(again[1])[0] if again and not re.fullmatch(_NOBODY, again[2]) else status


def _leading(text: str) -> tuple[str, str]:
    found = re.match(_LEADING, text)
    return (list(_WORDS)[(found.lastindex or 1) - 1], text[found.end() :]) if found else ("", "")


def _in_front_matter(matter: FrontMatter) -> Iterator[tuple[str, str]]:
    as_typed = {entry.key: entry.first for entry in matter.entries}
    for key, value in (as_typed | matter.fields).items():
        values = [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
        if re.fullmatch(_KEY, key):
            yield from ((key, item[:_LONGEST_LINE]) for item in values)
    for key in ("deprecated", "draft"):
        if str(matter.fields.get(key)).lower() in ("true", "yes"):
            yield "status", key


def _in_text(text: str, path: str) -> Iterator[tuple[str, str]]:
    lines = text.split("\n")
    headings = list(markup.headings(lines, path))
    prose = {number: line[:_LONGEST_LINE] for number, line in markup.outside_fences(lines)}
    ends = [*(heading.start for heading in headings[1:]), len(lines)]
    sections = [place for place, heading in enumerate(headings) if re.match(_STATUS_HEADING, _plain(heading.title))]
    # Several of them belong to the parts of a document, as in a log of decisions.
    if len(sections) == 1 and (sections[0] < 3 or headings[sections[0]].level <= 2):
        place = sections[0]
        below = [prose.get(number, "") for number in range(headings[place].end, ends[place])][:_HEAD_LINES]
        yield from _in_section([headings[place].title.partition(":")[2], *below])
    for heading, end in zip(headings, ends, strict=False):
        if heading.title.lower() in ("links", "more information"):
            links = (_field(prose.get(number, "")) for number in range(heading.end, end))
            yield from (field for field in links if field and not field[0].endswith("status"))
    content = (h.start for h in headings[1:] if not re.match(r"(?i)\W*(?:meta|header|preamble|date|author)", h.title))
    head = [prose.get(number, "") for number in range(min(next(content, len(lines)), _HEAD_LINES))]
    fields = list(_in_head(head))
    if len({status_named(value) for key, value in fields if key.endswith("status")} - {""}) < 2:
        yield from fields
    yield from _in_banners(head)
    mark = re.search(r"^[\[(](\w+)[\])]|[\[(](\w+)[\])]$", headings[0].title) if headings else None
    if mark and status_named(mark[0]) in (*RETIRED, *UNACCEPTED):
        yield "status", mark[0]


def _in_banners(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """A sentence such as "This RFC was withdrawn"."""
    for line in lines:
        banner = re.match(_BANNER, re.sub(r"^\W+", "", _plain(line)))
        if banner and status_named(banner[1]) in (*RETIRED, "partly superseded"):
            yield "status", banner[1]


def _in_section(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """adr-tools adds "Superseded by" below the old status, and some teams keep a dated line for each status."""
    lines = [line for line in lines if line.strip() and not re.match(r"\s*[-*+] \[ \]", line)]
    lines = [re.sub(r"^\s*[-*+] \[[xX]\]", "", line) for line in lines]
    yield from (field for line in lines if (field := _field(line)))
    yield from _in_banners(lines)
    filled = [line for line, below in zip(lines, [*lines[1:], ""], strict=False) if not _is_unfilled(line, below)]
    stated = list(filter(status_named, filled)) or list(filter(status_named, lines))
    if not stated:
        return
    if all(re.search(_DATE, line) for line in stated):
        stated.sort(key=lambda line: re.findall(_DATE, line)[0])
    elif len(set(map(status_named, stated))) > 1 and not re.search(r"\d|\]\(", stated[-1]):
        is_list = all(re.match(r"\s*[-*+|] |\W*[\w ]+[`*]*(?::| [-–—]) ", line) for line in stated)
        if is_list or len(stated) > 2:
            return  # It lists the statuses that something else can have.
    if lines[0] in stated or len(_plain(stated[-1]).split()) < 4 or re.search(_SUCCESSOR, stated[-1]):
        yield "status", stated[-1]


def _is_unfilled(line: str, below: str) -> bool:
    """Whether a line is a template's, such as `Superseded by: N/A` or `Deprecated: no`. A link may be below it."""
    if found := re.fullmatch(rf"(?i){_SUCCESSOR_KEY}\b:?\s*(.*)", _plain(line)):
        return bool(re.fullmatch(_NOBODY, found[1] or _plain(below) * ("](" in below and not _field(below))))
    return bool(re.fullmatch(r"(?i)\w+: (?:\W*(?:n/?a|none|no|false)\W*|[-–—]+)", _plain(line)))


def _in_head(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    for is_table, group in groupby(lines, lambda line: line.lstrip().startswith(("|", "+-", "+="))):
        rows = list(group)
        if is_table:
            cells = [row.strip().strip("|").split("|") for row in rows if re.search(r"\w", row)]
            is_across = len(cells) == 2 and not re.match(_KEY, _plain(cells[1][0]))
            across = zip(*cells, strict=False) if is_across else ()
            pairs = [*(row for row in cells if len(row) == 2), *across]
            rows = [f"{key.strip().rstrip(':')}: {value}" for key, value in pairs]
        for line, following in zip(rows, [*rows[1:], ""], strict=False):
            if re.fullmatch(rf"{_KEY}:?", _plain(line)) and not re.match(r"\W*[\w -]+:", following):
                # The value is below, as in a list table.
                line = f"{_plain(line).rstrip(':')}: {following}"
            if not line.startswith(("    ", "\t")) and (field := _field(line)):
                yield field


def _field(line: str) -> tuple[str, str] | None:
    """The key and value of a line such as `* **Status**: accepted` or `Supersedes [2](0002.md)`."""
    found = re.match(rf"{_KEY}(?:\s*[:：]+\s*|(?<!status)\s+(?=\[))(.*)", re.sub(r"^\W+", "", _plain(line)))
    return (found[1].lower(), found[2].lstrip("- ")) if found else None


def _plain(text: str) -> str:
    """A line without its bullet, emphasis, tags and what is struck out."""
    text = re.sub(r"~~.*?~~|<(s|del)>.*?</\1>|</?(?:b|i|em|strong|span|br|p)\b[^>]*>|:\w+:(?=`)", "", text)
    return " ".join(re.sub(r"[*`]|(?<!\w)_+|_+(?!\w)", "", text).split()).lstrip("-+> ")


def _prose(text: str) -> str:
    return re.sub(r"\[[^\]]*\]\([^)]*\)", "", text)


def _linked(text: str, path: str) -> Iterator[str]:
    """The documents of the same repository that a value links to or names."""
    targets = re.findall(r"\]\(<?([^)#>]+)", text) or re.findall(r"[\w./:%-]+\.(?:mdx?|rst|adoc)\b", text)
    for target in map(unquote, targets):
        joined = posixpath.normpath(posixpath.join(posixpath.dirname(path), target.split(' "')[0])).lstrip("/")
        if ":" not in target and not joined.startswith(".."):
            yield joined


def _in_words(text: str) -> str:
    label = re.match(r"\[+([^\]]+)\]", text)
    return one_line(label[1] if label else re.sub(r"\s*<.*?>", "", text).rstrip(". "), 80)
