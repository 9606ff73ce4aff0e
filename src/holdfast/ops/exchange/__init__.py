"""Move memory between machines and tools."""

TITLE = "Sharing"
COMMANDS: dict[str, str] = {"sync": "sync:sync"}
