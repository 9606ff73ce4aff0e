"""A failure as a hub's client is told of it."""

import logging

from holdfast.model.errors import HoldfastError

_LOG = logging.getLogger("holdfast.hub")
_STATUS = {"INVALID_INPUT": 400, "AMBIGUOUS_ID": 400, "NOT_PERMITTED": 401, "NOT_FOUND": 404, "LIMIT_EXCEEDED": 413}


def for_client(error: Exception) -> HoldfastError:
    """The error to send. What the database said, and any fault of Holdfast's, go only to the server's log."""
    if not isinstance(error, HoldfastError):
        _LOG.error("a request failed", exc_info=error)
        return HoldfastError("INTERNAL_ERROR", "the hub failed", "its operator can find the cause in its log.")
    if error.code == "DATABASE_UNAVAILABLE":
        _LOG.warning("%s", error)
        return HoldfastError(error.code, "the hub's database is not answering", "try again in a few seconds.")
    return error


def status_of(error: HoldfastError) -> int:
    """An error's HTTP status."""
    return _STATUS.get(error.code, 500 if error.code == "INTERNAL_ERROR" else 503)
