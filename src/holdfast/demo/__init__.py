"""The two-minute tour: a small project, and a story that runs real operations on it."""
