"""Index documents and records, and search them."""

TITLE = "Search"
COMMANDS: dict[str, str] = {}
