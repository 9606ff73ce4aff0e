"""What the inbox and the stale records share: which items a form acts on, at which versions, and where it leads."""

from collections.abc import Mapping

from starlette.responses import Response

from holdfast.model.errors import HoldfastError
from holdfast.web.site import Address
from holdfast.web.visit import Visit


def chosen(visit: Visit) -> list[str]:
    """The ids that a form acts on."""
    if ids := visit.form.getlist("id"):
        return ids
    raise HoldfastError("INVALID_INPUT", "nothing is selected", "tick one or more in the list first.")


def as_seen(visit: Visit) -> dict[str, list[str]]:
    """An operation's `ids` and `based_on`: what was chosen, at the versions that the page showed."""
    ids = chosen(visit)
    return {"ids": ids, "based_on": [visit.version(f"version-{each}") for each in ids]}


def wanted(visit: Visit) -> str:
    """The id of the item to open. After a refusal it is the one at fault."""
    reason = visit.error.reason if visit.error else None
    return reason.record if reason and reason.record in visit.form.getlist("id") else visit.asked("id")


def tick_versions(visit: Visit, present: Mapping[str, str], opened: str) -> dict[str, str]:
    """The version for each item of the list. A tick keeps the one that it was made on, until its item is open."""
    ticked = set(visit.form.getlist("id")) - {opened}
    return {name: (name in ticked and visit.typed(f"version-{name}")) or version for name, version in present.items()}


def move_on(visit: Visit, text: str) -> Response:
    """Open the next in the queue."""
    return visit.done(text, then=Address(visit.path, visit.typed("next")), undone=Address(visit.path, chosen(visit)[0]))
