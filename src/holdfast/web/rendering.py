"""Templates, and the filters that they share. Whatever a template prints is escaped and has nothing invisible."""

import re
import time
from functools import cache
from typing import Any, get_args

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from holdfast.model.records import KINDS, Scope, seconds_at
from holdfast.model.secrets import masked
from holdfast.model.text import counted, one_line
from holdfast.records.results import ShownRecord
from holdfast.standing.documents.declared import is_document
from holdfast.web.colouring import coloured
from holdfast.web.forms import is_typed
from holdfast.web.listings import code_lines, diff_lines
from holdfast.web.prose import phrase, prose, visible

_UNITS = (("year", 365 * 86400), ("month", 30 * 86400), ("day", 86400), ("hour", 3600), ("minute", 60))


def render(template: str, /, **values: Any) -> str:
    """A template as HTML. A file's name can hold bytes that are not text, and those become `?`."""
    return _environment().get_template(template).render(values).encode("utf-8", "replace").decode()


def ago(moment: str) -> str:
    """A past moment in words. Any other is shown as it was written."""
    then = seconds_at(moment)
    passed = -1e9 if then is None else time.time() - then
    if passed < -60:
        return moment
    return next((f"{counted(int(passed // size), unit)} ago" for unit, size in _UNITS if passed >= size), "just now")


def sentence(text: str) -> str:
    """An error's message or hint as a sentence. One that starts with an id or a path keeps its case."""
    first = text.partition(" ")[0].rstrip(",")
    opened = text[:1].upper() + text[1:] if first.isalpha() and len(first) < 10 else text
    return opened if opened.endswith((".", "?")) or not opened else opened + "."


def without_ids(summary: str) -> str:
    """A summary from the log, without the ids that only a command line needs."""
    return re.sub(r" \[\w{10}\](?=;|$| and \d)", "", summary)


def _printed(value: object) -> object:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("holdfast.web"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printed,
    )
    environment.globals |= {"KINDS": KINDS, "SCOPES": get_args(Scope), "is_typed": is_typed}
    environment.tests["document"] = is_document
    environment.filters |= {
        "ago": ago,
        "code_lines": code_lines,
        "coloured": coloured,
        "counted": counted,
        "diff_lines": diff_lines,
        # For the value of a form's field, which has to come back unchanged.
        "exact": escape,
        "masked": lambda record: masked(ShownRecord.of(record)),
        "number": "{:,}".format,
        "one_line": one_line,
        "phrase": phrase,
        "prose": prose,
        "sentence": sentence,
        "without_ids": without_ids,
    }
    return environment
