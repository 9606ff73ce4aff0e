"""The Python methods of this group."""


class UpkeepMethods:
    """Set Holdfast up, and look after it."""
