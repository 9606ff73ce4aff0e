"""The Python methods of this group."""

from holdfast.ops.core.attach import Attach, attach
from holdfast.ops.core.check import CoreCheck, core_check
from holdfast.ops.core.detach import Detach, detach
from holdfast.ops.core.index import CoreIndex, core_index
from holdfast.ops.core.read import CoreRead, core_read
from holdfast.ops.core.show import Core, core
from holdfast.ops.core.write import CoreWrite, core_write
from holdfast.ops.method import method


class CoreMethods:
    """The memory that is always loaded."""

    core = method(Core, core)
    core_read = method(CoreRead, core_read)
    core_write = method(CoreWrite, core_write)
    core_index = method(CoreIndex, core_index)
    core_check = method(CoreCheck, core_check)
    attach = method(Attach, attach)
    detach = method(Detach, detach)
