"""The one error family, and the one table from code to exit status."""

from collections.abc import Callable, Iterable
from typing import Literal

from holdfast.model.shape import Shape

Code = Literal[
    "CHECK_FAILED",
    "INVALID_INPUT",
    "NOT_FOUND",
    "AMBIGUOUS_ID",
    "LIMIT_EXCEEDED",
    "NOT_PERMITTED",
    "SECRET_DETECTED",
    "DUPLICATE",
    "CONFLICT",
    "CORE_BUDGET_EXCEEDED",
    "READ_ONLY",
    "NOT_A_REPOSITORY",
    "SNAPSHOT_NO_HEAD",
    "SNAPSHOT_MISSING",
    "SNAPSHOT_INVALID",
    "SNAPSHOT_INCOMPATIBLE",
    "SNAPSHOT_MOVING",
    "STORE_UNAVAILABLE",
    "MODEL_UNAVAILABLE",
    "FORMAT_UNSUPPORTED",
    "REMOTE_UNAVAILABLE",
    "DATABASE_UNAVAILABLE",
    "IO_ERROR",
    "INTERNAL_ERROR",
]

_EXIT_STATUS: dict[Code, int] = {
    "CHECK_FAILED": 1,
    "INVALID_INPUT": 2,
    "NOT_FOUND": 2,
    "AMBIGUOUS_ID": 2,
    "LIMIT_EXCEEDED": 2,
    "NOT_PERMITTED": 3,
    "SECRET_DETECTED": 3,
    "DUPLICATE": 3,
    "CONFLICT": 3,
    "CORE_BUDGET_EXCEEDED": 3,
    "READ_ONLY": 3,
}
_CANNOT_RIGHT_NOW = 4
Warn = Callable[[str, str], None]  # Takes a warning's code and text.


class Reason(Shape):
    """Why a decision was refused, as data, so that an adapter can word it for its own screen.

    `record` is the id of the record or proposal at fault. `detail` is its status, its branch or its anchor.
    """

    name: Literal["text changed", "subject changed", "code changed", "status", "other branch", "gone", "refuted"]
    record: str = ""
    detail: str = ""

    @property
    def is_unseen_change(self) -> bool:
        """Whether the decision was based on another version, and may be made again on the present one."""
        return self.name.endswith(" changed")


class HoldfastError(Exception):
    """Anything Holdfast refuses or cannot do: a stable code, the cause, and what to do about it."""

    def __init__(self, code: Code, message: str, hint: str, reason: Reason | None = None) -> None:
        super().__init__(code, message, hint)
        self.code: Code = code
        self.reason = reason
        self._message = message
        self._hint = hint

    @property
    def message(self) -> str:
        """The cause. It may quote what was typed, so secrets in it are masked."""
        return _masked(self._message)

    @property
    def hint(self) -> str:
        """What to do about it."""
        return _masked(self._hint)

    def __str__(self) -> str:
        return f"{self.message} ({self.code})"

    @property
    def exit_code(self) -> int:
        """The exit status that the command line gives for this error."""
        return _EXIT_STATUS.get(self.code, _CANNOT_RIGHT_NOW)

    def to_json(self) -> dict[str, str]:
        """The `error` object of the JSON envelope."""
        return {"code": self.code, "message": self.message, "hint": self.hint}


class Notice(Shape):
    """A warning: something that the caller should know, although the call went on. No logic depends on one."""

    code: str
    text: str

    def __str__(self) -> str:
        return f"{self.code}: {_masked(self.text)}"


def _masked(text: str) -> str:
    # Late, because most errors are handled without being read, and the scanner is slow to import.
    from holdfast.model.secrets import mask_secrets

    return mask_secrets(text)


def io_error(error: OSError) -> HoldfastError:
    """A failed system call, as an error that a user can act on."""
    place = f"{error.filename}: " if error.filename else ""
    return HoldfastError(
        "IO_ERROR",
        f"{place}{error.strerror or error}",
        "check the path, its permissions and the free disk space, then run the command again.",
    )


def as_holdfast_error(error: Exception) -> HoldfastError:
    """Any failure, as it is told to a user."""
    if isinstance(error, HoldfastError):
        return error
    if isinstance(error, OSError):
        return io_error(error)
    hint = "this is a fault in Holdfast. Run it again with HOLDFAST_DEBUG=1, and report what that prints."
    return HoldfastError("INTERNAL_ERROR", f"unexpected {type(error).__name__}", hint)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The opening of a hint that names the nearest known word, or nothing when none is near."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(word[:100].casefold(), by_folded, n=1)
    return f'did you mean "{by_folded[nearest[0]]}"? ' if nearest else ""
