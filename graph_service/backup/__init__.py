"""A world as one file, and back. docs/backup.md describes the file."""
