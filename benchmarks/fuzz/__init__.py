"""Feeds our parsers damaged input. Each must take it or give one of our own errors, and be quick about it."""
