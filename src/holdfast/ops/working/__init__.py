"""Wrap up work, and resume it."""

TITLE = "Working memory"
COMMANDS = {"wrap": "wrap:wrap", "recall": "recall:recall", "threads": "threads:threads"}
