"""The Python methods of this group."""


class SearchMethods:
    """Index documents and records, and search them."""
