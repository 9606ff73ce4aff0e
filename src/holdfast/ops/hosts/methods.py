"""The Python methods of this group."""


class HostsMethods:
    """Wire Holdfast into coding agents."""
