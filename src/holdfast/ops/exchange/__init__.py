"""Move memory between machines and tools."""

TITLE = "Sharing"
COMMANDS: dict[str, str] = {
    "sync": "sync:sync",
    "import": "moving.importing:import_",
    "export": "moving.exporting:export",
}
