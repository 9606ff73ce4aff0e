"""The Python methods of this group."""

from holdfast.ops.method import method
from holdfast.ops.upkeep.config import Config, config
from holdfast.ops.upkeep.demo.command import Demo, demo
from holdfast.ops.upkeep.describe import Describe, describe
from holdfast.ops.upkeep.doctor import Doctor, doctor
from holdfast.ops.upkeep.gc import Gc, gc
from holdfast.ops.upkeep.init import Init, init
from holdfast.ops.upkeep.status import Status, status


class UpkeepMethods:
    """Set Holdfast up, and look after it."""

    init = method(Init, init)
    status = method(Status, status)
    doctor = method(Doctor, doctor)
    config = method(Config, config)
    describe = method(Describe, describe)
    gc = method(Gc, gc)
    demo = method(Demo, demo)
