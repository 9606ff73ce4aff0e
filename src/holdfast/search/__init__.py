"""Search: ranking, abstention and packing into a budget."""
