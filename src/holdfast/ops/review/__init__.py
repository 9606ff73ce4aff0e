"""Help a person judge what is kept."""

TITLE = "Review"
COMMANDS: dict[str, str] = {}
