"""The Python methods of this group."""

from holdfast.ops.hosts.install import Install, install
from holdfast.ops.hosts.uninstall import Uninstall, uninstall
from holdfast.ops.method import method


class HostsMethods:
    """Wire Holdfast into coding agents."""

    install = method(Install, install)
    uninstall = method(Uninstall, uninstall)
