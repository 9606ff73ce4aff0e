"""The hub: one index of many repositories' default branches, in PostgreSQL. Only `database` imports its driver."""
