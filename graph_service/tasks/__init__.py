"""Whole tasks: a question with attachments and an output format, rules from words, and telling tasks apart."""
