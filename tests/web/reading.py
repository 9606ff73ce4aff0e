"""Reading a page that came over HTTP."""

import html
import re


def said(answer):
    """A page's words."""
    return words(answer.text)


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


def links(answer, prefix):
    """The addresses on a page that start in some way."""
    return [html.unescape(each) for each in re.findall(rf'href="({re.escape(prefix)}[^"]*)"', answer.text)]
