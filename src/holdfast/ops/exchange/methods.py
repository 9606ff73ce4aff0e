"""The Python methods of this group."""

from holdfast.ops.exchange.moving.exporting import Export, export
from holdfast.ops.exchange.moving.importing import Import, import_
from holdfast.ops.exchange.sync import Sync, sync
from holdfast.ops.method import method


class ExchangeMethods:
    """Move memory between machines and tools."""

    sync = method(Sync, sync)
    import_ = method(Import, import_)
    export = method(Export, export)
