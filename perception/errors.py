"""The one error that reading raises."""


class UnreadableInput(ValueError):
    """The message names the file, row and column, and the remedy."""
