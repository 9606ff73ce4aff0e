"""Records, sessions, lifecycle rules and errors: pure data, no I/O."""
