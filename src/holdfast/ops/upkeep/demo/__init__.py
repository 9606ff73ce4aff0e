"""The two-minute tour: a small project, a stage that runs real operations on it, and the story."""
