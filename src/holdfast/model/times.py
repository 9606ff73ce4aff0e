"""Timestamps. They are stored as UTC text of one precision, which sorts in time order."""

import time

from holdfast.model.errors import HoldfastError


def timestamp(seconds: float) -> str:
    """A moment as `2026-03-08T10:00:00.000Z`."""
    whole, milliseconds = divmod(round(seconds * 1000), 1000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(whole))}.{milliseconds:03d}Z"


def to_the_second(moment: str) -> str:
    """A timestamp without its milliseconds, for files that people read."""
    return moment[:19] + "Z"


def parse_time(text: str, where: str = "the date") -> str:
    """The timestamp for an ISO 8601 date or time. With no zone it is UTC."""
    from datetime import UTC, datetime

    try:
        moment = datetime.fromisoformat(text.strip().upper().removesuffix("UTC").strip())
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        hint = "write it as 2026-03-08 or 2026-03-08T10:00:00Z."
        raise HoldfastError("INVALID_INPUT", f"{where} is not an ISO 8601 date", hint) from None
    return moment.replace(tzinfo=None).isoformat(timespec="milliseconds") + "Z"


def epoch_seconds(moment: str) -> float:
    """A timestamp as seconds since 1970."""
    from datetime import datetime

    return datetime.fromisoformat(moment).timestamp()


def just_after(moment: str) -> str:
    """The next timestamp."""
    return timestamp(epoch_seconds(moment) + 0.001)


def readable(moment: str) -> str:
    """A timestamp as `2026-03-08 10:00 UTC`."""
    return f"{moment[:10]} {moment[11:16]} UTC"
