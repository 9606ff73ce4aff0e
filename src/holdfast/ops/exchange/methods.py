"""The Python methods of this group."""

from holdfast.ops.exchange.sync import Sync, sync
from holdfast.ops.method import method


class ExchangeMethods:
    """Move memory between machines and tools."""

    sync = method(Sync, sync)
