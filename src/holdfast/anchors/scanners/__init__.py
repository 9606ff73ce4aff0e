"""Splitting any text into tokens with no parser."""
