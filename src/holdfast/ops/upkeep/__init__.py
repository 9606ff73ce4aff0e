"""Set Holdfast up, and look after it."""

TITLE = "Set-up and upkeep"
COMMANDS = {
    "init": "init:init",
    "status": "status:status",
    "doctor": "doctor:doctor",
    "config": "config:config",
    "describe": "describe:describe",
    "gc": "gc:gc",
    "demo": "demo.command:demo",
}
