"""The catalogue of records and proposals, who sees what, and intake."""
