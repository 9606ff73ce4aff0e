"""Commits as a source: their messages, the files they changed through renames, and their reverts."""
