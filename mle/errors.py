"""The errors that leave this package. Each message says where, what, and what to do."""


class BadTask(ValueError):
    """The folder, an option or a file that the user gave must change."""


class NoResult(RuntimeError):
    """No script gave valid predictions in the time, so there is no submission."""


class Stopped(RuntimeError):
    """The caller asked for the run to stop. Starting it again resumes it."""


class UnknownMetric(BadTask):
    """The metric is not stated, or is not one that can be computed here."""
