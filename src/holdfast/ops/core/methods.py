"""The Python methods of this group."""


class CoreMethods:
    """The memory that is always loaded."""
