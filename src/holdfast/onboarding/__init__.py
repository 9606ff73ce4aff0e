"""The first run in a repository: what it already has, and what a team needs."""
