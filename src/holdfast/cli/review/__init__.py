"""`holdfast review`: a keyboard walk through the inbox, and then through stale records."""
