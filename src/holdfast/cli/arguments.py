"""From typed words to a request's fields.

argparse would add two interpreter start-ups to every command, and a second declaration of every option.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from holdfast.cli.options import Option, common_options, options
from holdfast.formats.payload import check_size, load_json
from holdfast.model.errors import HoldfastError, did_you_mean
from holdfast.model.shape import json_key
from holdfast.model.text import decode, is_legacy, legacy_notice, one_line
from holdfast.ops.catalog import command_names
from holdfast.ops.operation import Operation


def typed_values(name: str, operation: Operation[Any, Any], words: list[str]) -> dict[str, Any]:
    """The values that the words give, by JSON key. Those of the common flags are under the flag."""
    own = options(operation)
    by_flag = {flag: option for option in (*common_options(operation), *own) for flag in option.flags}
    values: dict[str, Any] = {}
    loose: list[str] = []
    remaining = iter(words)
    for word in remaining:
        flag, has_value, value = word.partition("=")
        if word == "--":
            loose.extend(remaining)
        elif flag in by_flag:
            option = by_flag[flag]
            if option.is_switch and has_value:
                raise _usage(name, f"{flag} takes no value")
            given = value if has_value or option.is_switch else next(remaining, None)
            if given is None:
                raise _usage(name, f"{flag} needs a value")
            _set(values, option, given)
        elif _looks_like_flag(flag):
            # Compared without dashes, which alone would make any two short flags alike.
            nearest = did_you_mean(flag.lstrip("-"), (each[2:] for each in by_flag)).replace('"', '"--', 1)
            nearest = nearest or _instead_of_flag(operation)
            raise _usage(name, f"{one_line(flag, 40)} is not a flag of {name}", nearest)
        else:
            loose.append(word)
    positionals = [option for option in own if option.positional]
    if loose and not positionals:
        advice = f"quote a value that has spaces, as in `{operation.example}`. " if '"' in operation.example else ""
        if below := [f"`{each}`" for each in command_names() if each.startswith(f"{name} ")]:
            advice = f"the commands that start so are {', '.join(below)}. "
        raise _usage(name, f"{name} takes only flags, and was given a word that follows none", advice)
    _place(name, positionals, loose, values)
    return values


def input_values(operation: Operation[Any, Any], source: str, warn: Callable[[str, str], None]) -> dict[str, Any]:
    """The values that `--input` holds, by JSON key."""
    request = operation.request
    data = _read(source, request.input_limit + 1)
    if is_legacy(data):
        warn("LEGACY_ENCODING", legacy_notice("the input"))
    if request.text_input:
        check_size(len(data), "the input", request.input_limit)
        return {json_key(request.text_input): decode(data)}
    values = request.from_input(load_json(data, limit=request.input_limit))
    if not isinstance(values, dict):
        raise HoldfastError("INVALID_INPUT", "the input must be a JSON object", "`holdfast describe` shows payloads.")
    return values


def _read(source: str, size: int) -> bytes:
    if source == "-":
        return sys.stdin.buffer.read(size) if sys.stdin else b""
    try:
        with open(source, "rb") as file:
            return file.read(size)
    except OSError as error:
        hint = "give --input a file, or - and send the text on stdin."
        what = "the value of --input" if source.lstrip().startswith(("{", "[")) else one_line(source, 200)
        raise HoldfastError("INVALID_INPUT", f"{what} cannot be read as a file: {error.strerror}", hint) from None


def _place(name: str, positionals: list[Option], words: list[str], values: dict[str, Any]) -> None:
    for option in positionals:
        if not words:
            return
        last = option is positionals[-1]
        taken = len(words) if option.repeats or (last and option.is_text) else 1
        for word in words[:taken] if option.repeats else [" ".join(words[:taken])]:
            _set(values, option, word)
        words = words[taken:]
    if words:
        raise _usage(name, f"{name} was given more words than it takes", "quote text that has spaces. ")


def _set(values: dict[str, Any], option: Option, word: str) -> None:
    value: object = word
    if option.is_switch:
        value = option.field.default is not True
    elif option.is_number:
        with suppress(ValueError):  # The validator says what is wrong with it.
            value = float(word)
    if not option.repeats:
        values[option.field.key] = value
    else:
        values.setdefault(option.field.key, []).extend(word.split(",") if option.choices else [value])


def _instead_of_flag(operation: Operation[Any, Any]) -> str:
    takes_prose = any(option.positional and option.is_text and not option.repeats for option in options(operation))
    return "put -- before text that starts with a dash. " * takes_prose


def _looks_like_flag(word: str) -> bool:
    return word.startswith("-") and word.lstrip("-")[:1].isalpha() and " " not in word


def _usage(name: str, message: str, hint: str = "") -> HoldfastError:
    return HoldfastError("INVALID_INPUT", message, f"{hint}`holdfast {name} --help` shows how to call it.")
