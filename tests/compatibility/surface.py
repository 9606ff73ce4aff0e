"""The public surface as facts, one to a word. Run this module to pin what is new."""

import inspect
from pathlib import Path
from typing import get_args

import holdfast
from holdfast.cli import commands
from holdfast.cli.options import options
from holdfast.mcp.tools import TOOLS
from holdfast.model.errors import Code
from holdfast.model.schema import input_schema, result_schema
from holdfast.ops.catalog import ALIASES
from holdfast.store.settings import declared

PINNED = Path(__file__).with_name("surface.txt")


def current():
    """Pairs of a subject and one thing that callers may rely on about it."""
    subjects = {
        "python": holdfast.__all__,
        "aliases": [f"{alias}={name}".replace(" ", "+") for alias, name in ALIASES.items()],
        "errors": [f"{code}={holdfast.HoldfastError(code, '', '').exit_code}" for code in get_args(Code)],
        "settings": declared(),
    }
    for _, group in commands.groups():
        for name, operation in group.items():
            typed = options(operation)
            places = [each.field.name for each in typed if each.positional]
            subjects[f"{name} flags"] = [
                *("--format=" + each for each in ("json", *operation.formats)),
                *(f"{at}={field}" for at, field in enumerate(places)),
                *(flag for each in typed for flag in each.flags),
            ]
            subjects[f"{name} input"] = keys(input_schema(operation.request), promised=False)
            subjects[f"{name} result"] = keys(result_schema(operation.result), promised=True)
    for tool in TOOLS:
        subjects[f"mcp {tool.name}"] = keys(tool.definition()["inputSchema"], promised=False)
    for name, function in inspect.getmembers(holdfast.Holdfast):
        if not name.startswith("_"):
            parameters = enumerate(inspect.signature(function).parameters.values())
            subjects[f"python {name}"] = [
                each.name if each.kind is each.KEYWORD_ONLY else f"{at}={each.name}" for at, each in parameters
            ]
    return {(subject, word) for subject, words in subjects.items() for word in words}


def keys(schema, *, promised, path=""):
    """Each key's path. `!` marks a result's key that is always there, and `?` an input's that may be left out."""
    for option in schema.get("anyOf", ()):
        yield from keys(option, promised=promised, path=path)
    if "items" in schema:
        yield from keys(schema["items"], promised=promised, path=path)
    if not promised:
        yield from (f"{path}={choice}".replace(" ", "+") for choice in schema.get("enum", ()))
    for key, inner in schema.get("properties", {}).items():
        below = f"{path}.{key}".lstrip(".")
        required = key in schema.get("required", ())
        yield below + ("!" * required if promised else "?" * (not required))
        yield from keys(inner, promised=promised, path=below)


def strengthened(facts):
    """The facts, and the weaker ones that they imply."""
    return facts | {(subject, word.rstrip("!?")) for subject, word in facts}


def pinned():
    lines = (line.partition(": ") for line in PINNED.read_text(encoding="utf-8").splitlines())
    return {(subject, word) for subject, _, words in lines for word in words.split()}


if __name__ == "__main__":
    words_of = {}
    for subject, word in sorted(pinned() | current()):
        words_of.setdefault(subject, []).append(word)
    PINNED.write_text("".join(f"{subject}: {' '.join(words)}\n" for subject, words in words_of.items()), "utf-8")
