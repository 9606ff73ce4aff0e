"""Recent hook errors. A hook must not report an error to its host, so it saves it here for `doctor`."""

import json
import time
from contextlib import suppress
from pathlib import Path

from holdfast.model.shape import Shape
from holdfast.model.times import timestamp

_FILE = "hook-failures.v1.json"
_KEPT = 5


class HookFailure(Shape):
    """One cause, and when it last occurred."""

    at: str
    host: str
    cause: str


def note_failure(cache_dir: Path, host: str, cause: str) -> None:
    """Keep a cause among the latest few. It is a diagnostic, so it is not worth a lock or a flush."""
    others = [failure for failure in read_failures(cache_dir) if (failure.host, failure.cause) != (host, cause)]
    latest = [HookFailure(timestamp(time.time()), host, cause), *others][:_KEPT]
    with suppress(OSError):
        cache_dir.mkdir(parents=True, exist_ok=True)
        (cache_dir / _FILE).write_text(json.dumps([failure.to_json() for failure in latest]), encoding="utf-8")


def read_failures(cache_dir: Path) -> list[HookFailure]:
    """The latest causes, the last first."""
    try:
        return [HookFailure(**fields) for fields in json.loads((cache_dir / _FILE).read_bytes())]
    except (OSError, ValueError, TypeError):
        return []
