"""The hook adapter: a host's event comes in on stdin, and what its agent should know goes out."""
