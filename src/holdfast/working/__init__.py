"""Working memory: threads and packets."""
