"""Set Holdfast up, and look after it."""

TITLE = "Set-up and upkeep"
COMMANDS: dict[str, str] = {}
