"""A competition's folder or archive, read into a `Task`."""

from mle.task.files import DataFile
from mle.task.reading import read_task
from mle.task.task import Kind, Problem, SubmissionShape, Task

__all__ = ["DataFile", "Kind", "Problem", "SubmissionShape", "Task", "read_task"]
