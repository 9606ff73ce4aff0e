"""The Python methods of this group."""

from holdfast.ops.history.log import Log, log
from holdfast.ops.history.undo import Undo, undo
from holdfast.ops.method import method


class HistoryMethods:
    """What happened to memory, and taking it back."""

    log = method(Log, log)
    undo = method(Undo, undo)
