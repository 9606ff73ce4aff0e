"""Fingerprints of code, and following that code as it moves."""
