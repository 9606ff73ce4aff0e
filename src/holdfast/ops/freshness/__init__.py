"""Tie records to code, and notice when it changes."""

TITLE = "Anchors"
COMMANDS: dict[str, str] = {}
