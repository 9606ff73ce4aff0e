"""Whether a documentation site would publish the project's store. Its settings are read as text, and never run."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from holdfast.model.errors import HoldfastError
from holdfast.model.limits import MIB
from holdfast.model.text import decode
from holdfast.store.places import read_file, safe_path
from holdfast.workspace import Workspace

_SITE_FOLDERS = ("website", "site", "www", "docs", "doc")


class _Generator(NamedTuple):
    """`source` is the setting for its pages' folder and that one's default. `needs` must match in its settings."""

    name: str
    files: tuple[str, ...]
    source: tuple[str, str]
    excludes: str
    line: str
    needs: str = ""


_DOCUSAURUS = tuple(f"docusaurus.config.{suffix}" for suffix in ("js", "ts", "mjs", "cjs"))
_GENERATORS = (
    _Generator(
        "MkDocs",
        ("mkdocs.yml", "mkdocs.yaml"),
        ("docs_dir", "docs"),
        "exclude_docs|draft_docs|exclude",
        "exclude_docs: /{}/",
    ),
    _Generator(
        "Sphinx",
        ("conf.py",),
        ("", "."),
        "exclude_patterns",
        'exclude_patterns = ["{}"]',
        r"myst|recommonmark|m2r|mdinclude",
    ),
    _Generator(
        "Docusaurus", _DOCUSAURUS, ("path", "docs"), "exclude", "exclude: ['{}/**']", r"\A(?![\s\S]*\bdocs: *false)"
    ),
    _Generator("Jekyll", ("_config.yml", "_config.yaml"), ("source", "."), "exclude", "exclude: [{}]"),
    _Generator(
        "Hugo",
        ("hugo.toml", "config.toml"),
        ("contentDir", "content"),
        "ignoreFiles|excludeFiles",
        "ignoreFiles = ['/{}/']",
        "(?i)baseurl|contentdir",
    ),
    _Generator(
        "Hugo",
        ("hugo.yaml", "hugo.yml", "config.yaml"),
        ("contentDir", "content"),
        "ignoreFiles|excludeFiles",
        "ignoreFiles: ['/{}/']",
        "baseURL|contentDir",
    ),
)


class Exposure(NamedTuple):
    """A site that would publish the store, and what to do about it."""

    problem: str
    remedy: str


def exposures(workspace: Workspace) -> list[Exposure]:
    """The sites whose pages' folder holds the store, and that do not exclude it."""
    store = workspace.settings.memory.dir
    above = ["/".join(store.split("/")[:depth]) for depth in range(store.count("/") + 1)]
    return [
        found
        for folder in dict.fromkeys([*above, *_SITE_FOLDERS])
        for generator in _GENERATORS
        for name in generator.files
        if (text := _settings(workspace, path := posixpath.join(folder, name))) is not None
        for found in _exposed_by(generator, path, text, store)
    ]


def _settings(workspace: Workspace, path: str) -> str | None:
    """A file's text without its comments, if it is there."""
    try:
        data = read_file(safe_path(workspace.repository.root, path), MIB)
    except (HoldfastError, OSError):
        return None
    return None if data is None else re.sub(r"(?m)(?:^|[ \t])(?:#|//).*", "", decode(data))


def _exposed_by(generator: _Generator, path: str, text: str, store: str) -> Iterator[Exposure]:
    key, default = generator.source
    # Docusaurus has a `path` for its blog and for each plugin too.
    start = r"\bdocs: *\{(?:[^{}]|\{[^{}]*\})*?\b" if key == "path" else "^"
    given = re.search(rf"""(?im){start}{key} *[:=] *["']?([^\s"',]+)""", text) if key else None
    pages = posixpath.normpath(posixpath.join("/", posixpath.dirname(path), given[1] if given else default))
    inside = posixpath.relpath(f"/{store}", pages)
    if inside.startswith(".") or "/." in inside or not re.search(generator.needs, text):
        return
    if generator.name in ("Jekyll", "Docusaurus") and re.search(r"(?:^|/)_", inside):
        return
    setting = rf"(?m)^([ \t]*)(?:- )?.*?\b(?:{generator.excludes})\b(.*(?:\n(?:\1[ \t-].*|(?=\n)))*)"
    values = [value for _, value in re.findall(setting, text)]
    parts = inside.split("/")
    covering = "|".join(re.escape("/".join(parts[:depth])) for depth in range(1, len(parts) + 1))
    if any(
        re.search(rf"(?<![\w!-])(?:{covering})(?:/(?:\*[*/]*(?:\.md)?|\.\*)?)?(?![\w./-])", value) for value in values
    ):
        return
    where = f"the docs options in {path}" if key == "path" else path
    remedy = f"add `{generator.line.format(inside)}` to {where}" + ", joined with what it excludes already" * bool(
        values
    )
    yield Exposure(f"{generator.name} would publish the records in {store}/", remedy)
