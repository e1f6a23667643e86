"""Tells people and programs of a world's events, by webhook, chat and email."""
