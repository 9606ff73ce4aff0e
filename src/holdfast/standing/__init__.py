"""Whether a record is still true of the code."""
