"""A generated evaluation suite. Its answers come from plain arithmetic, and from nothing that answers questions."""
