"""The names that a Python, JavaScript or TypeScript file takes from the project's other files."""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from holdfast.anchors.file import File
from holdfast.anchors.file_types import language_of

EVERYTHING = "*"

_PYTHON = re.compile(
    r"^[ \t]*(?:from[ \t]+(?P<module>[\w.]+)[ \t]+)?import[ \t]+(?P<names>\([^)]*\)|(?:.*\\\n)*.*)", re.MULTILINE
)
_SCRIPT = (
    r"""\b(?:import|export)\s+(?:type\s+)?(?P<names>[\w$\s,*]{0,200}(?:\{[^{}]*\}\s*)?)from\s*["'](?P<module>[^"'\n]+)"""
    r"""|(?P<bound>\b[\w$]+|\{[^{}]*\})\s*=\s*require\(\s*["'](?P<required>[^"'\n]+)["']\s*\)(?:\.(?P<member>[\w$]+))?"""
)
_SCRIPT_COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
_SCRIPT_EXTENSIONS = ("ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "cts")
_ROOT_ALIASES = ("@/", "~/")

Exists = Callable[[str], bool]


class Import(NamedTuple):
    """`alias` stands for `name` in the file at `path`, or with no name for the module. `*` takes all its names."""

    alias: str
    path: str
    name: str | None


def imports_of(file: File, exists: Exists) -> list[Import]:
    """A file's imports that lead to a file of the project."""
    language = language_of(file.path)
    if language not in ("python", "javascript"):
        return []
    text = file.source.decode("utf-8", "replace")
    return list((_python if language == "python" else _script)(file.path, text, exists))


def _python(path: str, text: str, exists: Exists) -> Iterator[Import]:
    for match in _PYTHON.finditer(text):
        module = match["module"]
        for entry in re.sub(r"#.*|[()\\]", " ", match["names"]).split(","):
            if not (words := entry.split()):
                continue
            name, alias = words[0], words[-1]
            whole = name if module is None else module + "." * (not module.endswith(".")) + name
            if name != EVERYTHING and (found := _python_file(path, whole, exists)):
                yield Import(alias.rpartition(".")[2], found, None)
            elif module and (found := _python_file(path, module, exists)):
                yield Import(alias, found, name)


def _python_file(path: str, module: str, exists: Exists) -> str | None:
    """An absolute import is looked for beside each package that holds the file, at the root, and in `src`."""
    if not re.fullmatch(r"[\w.]+", module):
        return None
    name = module.lstrip(".")
    folders = _folders_above(path)
    if dots := len(module) - len(name):
        folders = folders[dots - 1 : dots]
    else:
        folders = [folder for folder in folders if not exists(posixpath.join(folder, "__init__.py"))] + ["src"]
    stems = [posixpath.join(folder, *name.split(".")).rstrip("/") for folder in folders]
    places = (place for stem in stems for place in (stem + ".py", posixpath.join(stem, "__init__.py")))
    return next(filter(exists, places), None)


def _script(path: str, text: str, exists: Exists) -> Iterator[Import]:
    for match in re.finditer(_SCRIPT, text):
        found = _script_file(path, match["module"] or match["required"], exists)
        if found is None:
            continue
        outer, _, braced = _SCRIPT_COMMENT.sub("", match["names"] or match["bound"] or "").partition("{")
        for entry in outer.split(","):
            if words := entry.split():
                is_default = match["module"] and words[0] != EVERYTHING
                yield Import(words[-1], found, "default" if is_default else match["member"])
        for entry in braced.split(","):
            if words := [word for word in re.findall(r"[\w$]+", entry.partition("=")[0]) if word != "type"]:
                yield Import(words[-1], found, words[0])


def _script_file(path: str, module: str, exists: Exists) -> str | None:
    if module.startswith("."):
        stems = [posixpath.normpath(posixpath.join(posixpath.dirname(path), module))]
    elif module.startswith(_ROOT_ALIASES):
        stems = [posixpath.join(folder, src, module[2:]) for folder in _folders_above(path) for src in ("src", "")]
    else:
        return None
    for stem in stems:
        # TypeScript imports `./a.ts` as `./a.js`.
        bare = re.sub(r"\.[mc]?jsx?$", "", stem)
        places = [f"{base}.{end}" for base in (bare, f"{stem}/index".removeprefix("./")) for end in _SCRIPT_EXTENSIONS]
        if found := next(filter(exists, [stem] * bool(language_of(stem)) + places), None):
            return found
    return None


def _folders_above(path: str) -> list[str]:
    parts = path.split("/")[:-1]
    return ["/".join(parts[:count]) for count in range(len(parts), -1, -1)]
