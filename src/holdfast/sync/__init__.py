"""Sharing memory through a git remote."""
