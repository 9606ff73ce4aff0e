"""The search cache: chunks, keywords, vectors and snapshots."""
