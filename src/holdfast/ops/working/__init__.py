"""Wrap up work, and resume it."""

TITLE = "Working memory"
COMMANDS: dict[str, str] = {}
