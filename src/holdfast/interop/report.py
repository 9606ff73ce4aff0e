"""The lists that an import or an export prints."""

from holdfast.interop.import_batch import Skipped

_MOST_LINES = 50


def capped(lines: list[str]) -> list[str]:
    """The first lines of a list, and how to see the others."""
    more = len(lines) - _MOST_LINES
    return lines[:_MOST_LINES] + [f"- and {more:,} more, which `--format json` lists"] * (more > 0)


def skipped_lines(skipped: list[Skipped]) -> list[str]:
    """The "Not carried over" section. Items skipped whole come before those skipped in part."""
    ordered = sorted(skipped, key=lambda each: each.code == "PARTLY_CARRIED")
    return ["", "## Not carried over", "", *capped([each.line() for each in ordered])] if skipped else []
