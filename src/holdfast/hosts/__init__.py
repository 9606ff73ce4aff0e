"""Agent hosts: their events, replies and settings files."""
