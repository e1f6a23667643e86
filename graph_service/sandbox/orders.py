"""What the service tells a warden. It crosses as one line of JSON."""

from typing import TypedDict

INTERRUPT = b"i"


class Orders(TypedDict):
    command: list[str]
    environment: dict[str, str]
    descriptors: list[int]
    bubblewrap: list[str]
    """Its command line, or empty for Landlock."""
    readable: list[str]
    folder: str
    gpu_devices: list[str]
    seconds: float
    memory_bytes: int
    disk_bytes: int
    processes: int
    allowed_filter: str
    referred_filter: str
    call_numbers: dict[str, int]
