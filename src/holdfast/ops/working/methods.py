"""The Python methods of this group."""

from holdfast.ops.method import method
from holdfast.ops.working.recall import Recall, recall
from holdfast.ops.working.threads import Threads, threads
from holdfast.ops.working.wrap import Wrap, wrap


class WorkingMethods:
    """Wrap up work, and resume it."""

    wrap = method(Wrap, wrap)
    recall = method(Recall, recall)
    threads = method(Threads, threads)
