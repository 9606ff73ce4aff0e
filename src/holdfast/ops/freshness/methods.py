"""The Python methods of this group."""


class FreshnessMethods:
    """Tie records to code, and notice when it changes."""
