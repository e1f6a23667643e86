"""The near-miss report: its figures, and those as a page or a table."""
