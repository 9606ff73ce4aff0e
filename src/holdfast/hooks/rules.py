"""At the start of a conversation: the titles of the rules that apply widely, or to the files in play."""

from holdfast.hooks.framing import inert_line, size
from holdfast.model.records import Record
from holdfast.model.tokens import estimate
from holdfast.search.hook_lookup import rules_in_play
from holdfast.search.packages import current_package, package_of
from holdfast.workspace import Workspace

_TOKENS = 400
_HEADING = "# Rules on record\nTitles only. Read one with `holdfast show ID` before work that it bears on."
_MORE = "There are more: `holdfast query` finds them."
_MOST_FILES = 20


def rule_titles(workspace: Workspace, files: list[str], room: int) -> str:
    """The section, within its tokens and `room` bytes. A refuted rule is left out, and a doubted one is marked."""
    package = current_package(workspace)
    records = rules_in_play(workspace, [*files[:_MOST_FILES], *([package] if package else [])])
    # Only those that can fit are checked against the code.
    likely = records[: len(_fitting([_line(record) for record in records], room))]
    standings = zip(likely, _standings(workspace, likely), strict=True)
    lines = [_line(each, now, package_of(workspace, each)) for each, now in standings if now != "refuted"]
    kept = _fitting(lines, room)
    has_more = len(kept) < len(lines) or len(likely) < len(records)
    return "\n".join([_HEADING, *kept, *[_MORE] * has_more]) if kept else ""


def _standings(workspace: Workspace, records: list[Record]) -> list[str | None]:
    if not any(record.anchors or record.proof for record in records):
        return [None] * len(records)
    from holdfast.standing.assess import CACHED_OR_CHEAP, assess

    return [now.standing for now in assess(workspace, records, patience=CACHED_OR_CHEAP)]


def _line(record: Record, standing: str | None = None, package: str | None = None) -> str:
    labels = [
        None if record.scope == "project" else record.scope,
        package and f"in `{inert_line(package, 80)}`",
        "doubted: check it first" if standing == "doubted" else None,
    ]
    said = ", ".join(filter(None, labels))
    return f"- [{inert_line(record.id, 70)}] {inert_line(record.title, 160)}" + f" ({said})" * bool(said)


def _fitting(lines: list[str], room: int) -> list[str]:
    frame = f"{_HEADING}\n{_MORE}"
    tokens, room = _TOKENS - estimate(frame), room - size(frame)
    for count, line in enumerate(lines):
        tokens, room = tokens - estimate(line) - 1, room - size(line) - 1
        if tokens < 0 or room < 0:
            return lines[:count]
    return lines
