"""What changed, and taking it back."""

TITLE = "History"
COMMANDS: dict[str, str] = {}
