"""Rewording errors for the command line, so that they name flags and not JSON keys."""

import re
from typing import Any

from holdfast.cli.options import options
from holdfast.model.errors import HoldfastError
from holdfast.ops.operation import Effect, Operation


def as_typed(error: HoldfastError, operation: Operation[Any, Any]) -> HoldfastError:
    """The error, with the JSON key that it starts with replaced by the flag that the user typed."""
    spelled = {each.field.key: each.placeholder if each.positional else each.flags[0] for each in options(operation)}
    opening = re.match(r"(\w+)(?:\[\d+\])? (?=is |must |holds )", error.message)
    if error.code != "INVALID_INPUT" or not opening or opening[1] not in spelled:
        return error
    problem = error.message[opening.end() :]
    hint = error.hint
    if problem == "is missing" and "\n" not in operation.example:
        hint = f"for example, `{operation.example}`. {hint}"
    return HoldfastError(error.code, f"{spelled[opening[1]]} {problem}", hint)


def with_global_scope(error: HoldfastError, operation: Operation[Any, Any]) -> HoldfastError:
    """Outside a repository, name the flag that sends a write to the global store. Readers go there by themselves."""
    if error.code != "NOT_A_REPOSITORY" or operation.effect is not Effect.WRITE:
        return error
    if not any("--scope" in option.flags and "global" in option.choices for option in options(operation)):
        return error
    return HoldfastError(error.code, error.message, f"{error.hint} `--scope global` chooses it.")
