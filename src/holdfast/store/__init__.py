"""Files that hold memory, and the one way to write them."""
