"""The Python methods of this group."""

from holdfast.ops.freshness.check import Check, check
from holdfast.ops.freshness.confirm import Confirm, confirm
from holdfast.ops.freshness.why import Why, why
from holdfast.ops.method import method


class FreshnessMethods:
    """Tie records to code, and notice when it changes."""

    why = method(Why, why)
    check = method(Check, check)
    confirm = method(Confirm, confirm)
