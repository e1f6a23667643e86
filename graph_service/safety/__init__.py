"""Rules, incidents and reports."""
