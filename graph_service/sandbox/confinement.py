"""Turns a newly forked process into the sandboxed command."""

import os
import resource
import signal
import socket
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from graph_service.sandbox import landlock, linux
from graph_service.sandbox.orders import Orders

_RESERVED_BUT_UNUSED_BYTES = 1 << 30
_OPEN_FILES = 1024


def become_command(orders: Orders, warden: socket.socket) -> NoReturn:
    """Sends the warden the filter's listener, and then nothing unless a step fails."""
    try:
        os.setsid()
        linux.die_with_parent()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.chdir(orders["folder"])
        for inherited in (signal.SIGINT, signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(inherited, signal.SIG_DFL)
        _limit_resources(orders)
        linux.forbid_new_privileges()
        seccomp, allowed = orders["call_numbers"]["seccomp"], bytes.fromhex(orders["allowed_filter"])
        listener = linux.install_filter(seccomp, bytes.fromhex(orders["referred_filter"]), listened_to=True)
        socket.send_fds(warden, [b"\n"], [listener])
        os.close(listener)
        command = orders["command"]
        if orders["bubblewrap"]:
            command = [*orders["bubblewrap"], "--seccomp", str(_descriptor_holding(allowed)), "--", *command]
        else:
            landlock.restrict(orders["readable"], orders["folder"], orders["gpu_devices"])
            linux.drop_capabilities()
            linux.install_filter(seccomp, allowed)
        os.execvpe(command[0], command, orders["environment"])
    except BaseException as error:
        os.write(2, f"The sandbox could not start {orders['command'][0]}: {error}\n".encode())
    finally:
        os._exit(126)


def _limit_resources(orders: Orders) -> None:
    """Backstops for each process. The warden measures the totals, but only every so often."""
    ceilings = {
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_FSIZE: orders["disk_bytes"],
        resource.RLIMIT_NOFILE: _OPEN_FILES,
    }
    if not orders["gpu_devices"]:
        ceilings[resource.RLIMIT_DATA] = orders["memory_bytes"] + _RESERVED_BUT_UNUSED_BYTES
    for kind, wanted in ceilings.items():
        _, hard = resource.getrlimit(kind)
        ceiling = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (ceiling, ceiling))
    # Should the machine run out of memory, Linux ends this rather than the database.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def _descriptor_holding(content: bytes) -> int:
    reading, writing = os.pipe()
    os.write(writing, content)
    os.close(writing)
    os.set_inheritable(reading, True)
    return reading
