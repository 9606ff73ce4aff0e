"""Wire Holdfast into coding agents."""

TITLE = "Agent hosts"
COMMANDS = {"install": "install:install", "uninstall": "uninstall:uninstall"}
