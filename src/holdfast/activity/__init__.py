"""The log of what happened to memory, and undo."""
