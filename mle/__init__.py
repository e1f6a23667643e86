"""Turns a competition's folder into a submission and a score that can be trusted."""
