"""Memory for coding agents that lives in git."""
