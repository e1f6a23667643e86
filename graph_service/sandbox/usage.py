"""Measures what a process group holds, from outside it."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

DEEPEST = 40
_BYTES_AN_ENTRY = 4096
_GONE = (FileNotFoundError, ProcessLookupError, NotADirectoryError)


def members(group: int) -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and is_member(int(name), group)]  # noqa: PTH208


def is_member(process: int, group: int) -> bool:
    try:
        return os.getpgid(process) == group
    except OSError:
        return False


def threads(processes: list[int]) -> int:
    return sum(len(_tasks(process)) for process in processes)


def exceeds_memory(processes: list[int], limit_bytes: int) -> bool:
    resident = {process: _bytes_in(process, "status", ("RssAnon", "RssShmem", "VmSwap")) for process in processes}
    if sum(resident.values()) <= limit_bytes:
        return False
    # Slower, but counts once the pages that forked processes share.
    shares = (_bytes_in(p, "smaps_rollup", ("Pss_Anon", "Pss_Shmem", "SwapPss")) or resident[p] for p in processes)
    return sum(shares) > limit_bytes


def exceeds_disk(folder: str, processes: list[int], limit_bytes: int) -> bool:
    """A folder that cannot be measured counts as too full."""
    total = sum(dict(file for process in processes for file in _deleted_but_open(process)).values())
    waiting = [(folder, 0)]
    while waiting and total < limit_bytes:
        path, depth = waiting.pop()
        try:
            with suppress(*_GONE), os.scandir(path) as entries:
                for entry in entries:
                    with suppress(*_GONE):
                        total += max(entry.stat(follow_symlinks=False).st_size, _BYTES_AN_ENTRY)
                        if entry.is_dir(follow_symlinks=False):
                            waiting.append((entry.path, depth + 1))
        except OSError:
            return True
        if depth > DEEPEST:
            return True
    return total >= limit_bytes


def _tasks(process: int) -> list[Path]:
    try:
        return list(Path(f"/proc/{process}/task").iterdir())
    except _GONE:
        return []


def _bytes_in(process: int, file: str, fields: tuple[str, ...]) -> int:
    # Any thread tells of them all, but the first may have ended.
    for task in _tasks(process):
        with suppress(OSError):
            lines = (line.partition(":") for line in (task / file).read_text(errors="replace").split("\n"))
            if kilobytes := sum(int(value.split()[0]) for name, _, value in lines if name in fields):
                return kilobytes * 1024
    return 0


def _deleted_but_open(process: int) -> Iterator[tuple[int, int]]:
    with suppress(OSError):
        for descriptor in Path(f"/proc/{process}/fd").iterdir():
            with suppress(OSError):
                file = descriptor.stat()
                if stat.S_ISREG(file.st_mode) and file.st_nlink == 0:
                    yield file.st_ino, file.st_size
