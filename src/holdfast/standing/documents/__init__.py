"""Whether the documents that a team already has are still true of the code."""
