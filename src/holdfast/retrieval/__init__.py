"""Ranking, abstention and packing into a budget."""
