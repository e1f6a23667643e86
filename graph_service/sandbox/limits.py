"""What a sandboxed command may use, and what became of it."""

from dataclasses import dataclass
from typing import Literal

from graph_service.errors import BadInput

Isolation = Literal["bubblewrap", "landlock"]
Limit = Literal["time", "memory", "processes", "disk", "output"]

MB = 1 << 20


@dataclass(frozen=True)
class Limits:
    """Each holds for the command and all its descendants together."""

    seconds: float = 60
    memory_mb: int = 2048
    processes: int = 32
    disk_mb: int = 512
    """All that the writable folder holds, earlier files included."""
    output_bytes: int = 4 * MB
    threads: int = 1
    """How many the numerical libraries are told to use."""
    gpus: tuple[int, ...] = ()
    """NVIDIA devices, by the N of /dev/nvidiaN."""

    def __post_init__(self) -> None:
        for name in ("seconds", "memory_mb", "processes", "disk_mb", "output_bytes", "threads"):
            if not getattr(self, name) > 0:
                raise BadInput(f"The sandbox's limit {name} is {getattr(self, name)}. Give a number above 0.")

    def wording(self, limit: Limit) -> str:
        return {
            "time": f"the time limit of {self.seconds:g} s",
            "memory": f"the memory limit of {self.memory_mb:,} MB",
            "processes": f"the limit of {self.processes} processes, or that on their threads",
            "disk": f"the disk limit of {self.disk_mb:,} MB",
            "output": f"the output limit of {self.output_bytes:,} bytes",
        }[limit]


@dataclass(frozen=True)
class Outcome:
    exit_code: int
    """128 plus the signal's number where a signal ended it, as in a shell. Never 0 when a limit did."""
    stdout: str
    stderr: str
    seconds: float
    stopped_by: Limit | None
