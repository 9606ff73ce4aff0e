"""The named commands of a project: the scripts of `package.json`, and the targets of make and just."""

import json
import re

_FILES = {"make": r"(?:GNUm|[Mm])akefile(?:\.\w+)?|.+\.mk", "just": r"\.?[Jj]ustfile|.+\.just"}
_MAKE_RULE = r"(?m)^([\w%][^:=#\n]*)::?(?!:?=)(.*(?:\n\t.*)*)"
_JUST_RECIPE = r"(?m)^(?:alias +|mod\?? +|@)?([\w-]+)((?:[^:\n]*:|$).*(?:\n[ \t].*)*)"


def is_manifest(path: str, program: str) -> bool:
    """Whether a program, such as `make` or `npm`, reads scripts from a file of this name."""
    return re.fullmatch(_FILES.get(program, r"package\.json"), path.rpartition("/")[2]) is not None


def scripts_in(text: str, program: str) -> dict[str, str]:
    """What each script runs, by its name. A name of make's may hold `%`."""
    if program == "make":
        return {name: rule[2].strip() for rule in re.finditer(_MAKE_RULE, text) for name in rule[1].split()}
    if program == "just":
        return {recipe[1]: recipe[2].strip() for recipe in re.finditer(_JUST_RECIPE, text)}
    try:
        return {name: str(body) for name, body in json.loads(text)["scripts"].items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}


def may_run(text: str, program: str, name: str) -> bool:
    """Whether a manifest may provide a name: as a script, by a pattern, or as a dependency's program."""
    if program not in _FILES:
        return re.search(rf'["/]{re.escape(name)}"\s*:', text) is not None
    has_computed_targets = program == "make" and re.search(r"(?m)^\$[({].*:", text)
    if has_computed_targets and re.search(rf"(?m)^(?:\.PHONY|\w+ *[:+?]?=).*\s{re.escape(name)}(?!\S)", text):
        return True
    patterns = (each.partition("%") for each in scripts_in(text, program))
    return any(
        name.startswith(start) and name.endswith(end) if wild else name == start for start, wild, end in patterns
    )
