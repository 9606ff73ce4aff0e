"""The review page: a local, server-rendered adapter over the operations."""
