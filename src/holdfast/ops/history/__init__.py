"""What happened to memory, and taking it back."""

TITLE = "History"
COMMANDS: dict[str, str] = {"log": "log:log", "undo": "undo:undo"}
