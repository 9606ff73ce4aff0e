"""Tie records to code, and notice when it changes."""

TITLE = "Anchors"
COMMANDS: dict[str, str] = {"why": "why:why", "check": "check:check", "confirm": "confirm:confirm"}
