"""Wire Holdfast into coding agents."""

TITLE = "Agent hosts"
COMMANDS: dict[str, str] = {}
