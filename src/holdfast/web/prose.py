"""Other people's Markdown as HTML that runs nothing, fetches nothing and hides nothing.

An agent reads a record's source, so a reviewer has to see all of it: a link's target, a comment, an image's address.
"""

import html
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from holdfast.model.hidden_characters import revealed, suspicious
from holdfast.model.secrets import mask_secrets

_TAGS = {"a", "blockquote", "br", "code", "em", "hr", "li", "ol", "p", "pre", "s", "span", "strong", "ul"}
_TABLE_TAGS = {"table", "tbody", "td", "th", "thead", "tr"}
_ATTRIBUTES = {"a": {"href"}, "ol": {"start"}, "p": {"class"}, "span": {"class"}}
_WORD = re.compile(r"[^\W\d_]+")
_SPELLED_OUT = re.compile(r"&lt;U\+[0-9A-F]{4,6}&gt;")


def visible(text: str) -> str:
    """The text with its invisible characters spelled out, unless ordinary writing explains them all."""
    return revealed(text) if suspicious(text) else text


def prose(markdown: str) -> Markup:
    """A record's body. Where rendering would drop a word, as it does a table's surplus cell, this is the source."""
    source = visible(mask_secrets(markdown))
    rendered = nh3.clean(
        _parser().render(source),
        tags=_TAGS | _TABLE_TAGS,
        attributes=_ATTRIBUTES,
        url_schemes={"http", "https", "mailto"},
        attribute_filter=_outside_links_only,
    )
    shown = html.unescape(re.sub(r"<[^>]*>", " ", rendered))
    if not set(_WORD.findall(source)) <= set(_WORD.findall(shown)):
        rendered = f"<pre>{escape(source)}</pre>"
    return Markup(re.sub(r"<[^>]*>|[^<]+", lambda part: _marked(part[0]), rendered))


def phrase(text: str) -> Markup:
    """One line, in which only backticks mean anything."""
    escaped = str(escape(visible(mask_secrets(text))))
    return Markup(_SPELLED_OUT.sub(r"<mark>\g<0></mark>", re.sub(r"`([^`]+)`", r"<code>\1</code>", escaped)))


def _marked(part: str) -> str:
    return part if part.startswith("<") else _SPELLED_OUT.sub(r"<mark>\g<0></mark>", part)


def _outside_links_only(_tag: str, attribute: str, value: str) -> str | None:
    """Render only absolute links. A relative one means a repository file, but would lead to a page of this site."""
    return value if attribute != "href" or re.match(r"(?i)https?://|mailto:", value) else None


@cache
def _parser() -> MarkdownIt:
    # Without these rules a definition, an image and `&#8238;` all stay the text that they were.
    parser = MarkdownIt("js-default").disable(["reference", "image", "entity"])
    for name, rule in (("link_close", _link_close), ("heading_open", _heading), ("heading_close", _heading)):
        parser.add_render_rule(name, rule)
    parser.add_render_rule("fence", _fence)
    return parser


def _link_close(_renderer: RendererHTML, tokens: Sequence[Token], at: int, *_: Any) -> str:
    opening = next(tokens[before] for before in range(at, -1, -1) if tokens[before].type == "link_open")
    if opening.markup == "autolink":
        return "</a>"
    target = " ".join(str(opening.attrs[name]) for name in ("href", "title") if name in opening.attrs)
    return f'</a> <span class="target">({escape(target)})</span>'


def _heading(_renderer: RendererHTML, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """Render a record's heading so that it stays out of the page's own outline."""
    return '<p class="heading">' if tokens[at].nesting > 0 else "</p>"


def _fence(_renderer: RendererHTML, tokens: Sequence[Token], at: int, *_: Any) -> str:
    info = tokens[at].info.strip()
    label = f'<span class="language">{escape(info)}</span>' if info else ""
    return f"<pre>{label}<code>{escape(tokens[at].content)}</code></pre>"
