"""Recognises and ends a home's Neo4j process.

A pid proves nothing, since the system reuses them: a process is ours only if its command line names our home.
"""

import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from graph_service.database.embedded.home import Home
from graph_service.errors import Unavailable

if TYPE_CHECKING:
    import psutil

_PATIENCE_S = 120


def server_arguments(home: Home) -> list[str]:
    return [
        "org.neo4j.server.CommunityEntryPoint",
        f"--home-dir={home.neo4j}",
        f"--config-dir={home.configuration.parent}",
        "--console-mode",
    ]


def serves(pid: int, home: Home) -> bool:
    main_class, home_option, *_ = server_arguments(home)
    return {main_class, home_option} <= set(_command_line(pid))


def find(home: Home) -> int | None:
    """Looks at every process, so it also finds a server whose starter died before noting the pid."""
    import psutil

    return next((pid for pid in psutil.pids() if serves(pid, home)), None)


def end(pid: int, home: Home) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        server = psutil.Process(pid)
        if not serves(pid, home):
            return
        # Asked to stop, one that has halted flushes stale bytes onto its log, and the store then does not open.
        for signal in (server.kill,) if home.halted_mark.exists() else (server.terminate, server.kill):
            signal()
            if _exits_in_time(server):
                home.halted_mark.unlink(missing_ok=True)
                return
        raise Unavailable(f"Neo4j (process {pid}) does not stop. Check the disk that holds {home.folder}.")


def _exits_in_time(server: "psutil.Process") -> bool:
    import psutil

    # Not `wait`: in a container with no init process, nobody reaps the server and it stays a zombie.
    deadline = time.monotonic() + _PATIENCE_S
    while time.monotonic() < deadline:
        if not server.is_running() or (server.status() == psutil.STATUS_ZOMBIE and server.num_threads() <= 1):
            return True
        time.sleep(0.02)
    return False


def _command_line(pid: int) -> list[str]:
    """Empty for a zombie, and for a process that is gone or hidden from us."""
    if sys.platform == "linux":
        # Every command comes through here, and importing psutil would cost more than all the rest.
        with suppress(OSError):
            return os.fsdecode(Path(f"/proc/{pid}/cmdline").read_bytes()).split("\0")
    else:
        import psutil

        with suppress(psutil.Error):
            return psutil.Process(pid).cmdline()
    return []
