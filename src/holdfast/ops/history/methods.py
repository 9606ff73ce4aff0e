"""The Python methods of this group."""


class HistoryMethods:
    """What changed, and taking it back."""
