"""The Python methods of this group."""


class WorkingMethods:
    """Wrap up work, and resume it."""
