"""The memory that is always loaded."""

TITLE = "Core memory"
COMMANDS: dict[str, str] = {}
