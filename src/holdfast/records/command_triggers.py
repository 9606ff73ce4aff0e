"""Whether a shell script runs a command that a record names. A trigger is a command's leading words, with `*`."""

import posixpath

from holdfast.formats.invocations import invocations, program_name
from holdfast.formats.shell import commands

_SYNTAX = frozenset("\"'`\\$;|&()<>#\n")


class Script:
    """A shell script, read once and then asked about any number of triggers. Nothing is run."""

    def __init__(self, text: str) -> None:
        self._forms = [form for forms in invocations(text) for form in forms]
        self._programs = {program_name(form[0]) for form in self._forms}
        self._words = "\n".join(word for form in self._forms for word in form)

    def runs(self, trigger: str) -> bool:
        """Whether one of its commands starts with these words. A trigger's options may come later in the command."""
        first, _, last = trigger.rpartition(" ")
        is_plain = _SYNTAX.isdisjoint(trigger)
        if is_plain and first.strip() and "=" not in first and "*" not in last and last not in self._words:
            return False  # This settles most triggers, and a store may have thousands.
        parts = list(filter(None, [trigger.split()] if is_plain else (each.words for each in commands(trigger))))
        return bool(parts) and all(map(self._has_command, parts))

    def _has_command(self, words: list[str]) -> bool:
        while words[1:] and "=" in words[0]:
            words = words[1:]
        if "*" not in words[0] and program_name(words[0]) not in self._programs:
            return False
        return any(_is_program(words[0], form[0]) and _starts_with(form[1:], words[1:]) for form in self._forms)


def _is_program(wanted: str, word: str) -> bool:
    wanted = wanted.replace("\\", "/")
    if "/" not in wanted:
        return _fits(program_name(wanted), program_name(word))
    wanted, path = posixpath.normpath(wanted), posixpath.normpath(word.replace("\\", "/"))
    return "/" in word.replace("\\", "/") and (_fits(wanted, path) or _fits(f"*/{wanted}", path))


def _starts_with(arguments: list[str], wanted: list[str]) -> bool:
    options: list[str] = []
    while wanted and wanted[-1].startswith("-") and wanted[-1] != "--":
        *wanted, last = wanted
        options.append(last)
    reached = {0}
    for word in wanted:
        if word == "*" and reached:
            reached = set(range(min(reached), len(arguments) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(arguments) and _fits(word, arguments[at])}
    rest = arguments[min(reached, default=0) :]
    rest = rest[: rest.index("--")] if "--" in rest else rest
    return bool(reached) and all(
        any(_fits(one, word) or word.startswith(f"{one}=") for word in rest) for one in options
    )


def _fits(pattern: str, word: str) -> bool:
    """`*` stands for any characters, and nothing else is special."""
    if "*" not in pattern:
        return pattern == word
    first, *middle, last = pattern.split("*")
    at = len(first)
    for part in middle:
        if (at := word.find(part, at)) < 0:
            return False
        at += len(part)
    return word.startswith(first) and word.endswith(last) and at <= len(word) - len(last)
