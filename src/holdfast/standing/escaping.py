"""Users' text, kept as text in GitHub's annotations and in Markdown tables."""

import re

from holdfast.model.text import one_line


def annotation_data(text: str) -> str:
    """Text as the message of a workflow command."""
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def annotation_property(text: str) -> str:
    """Text as a property of a workflow command."""
    return annotation_data(text).replace(":", "%3A").replace(",", "%2C")


def table_cell(text: str) -> str:
    """Text escaped for a Markdown table, so that it makes no markup, link or mention."""
    escaped = re.sub(r"[\\`*\[\]|~!]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text, 200))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace("@", "@&#8203;")
