"""The host tool of rhinopanel."""
