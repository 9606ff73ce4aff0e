"""The Python methods of this group."""


class ExchangeMethods:
    """Move memory between machines and tools."""
