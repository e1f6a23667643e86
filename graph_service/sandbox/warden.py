"""A small process, outside the sandbox, that starts the command, holds it to its limits and ends all of it.

Its standard input is a socket to the service. When that closes, even because the service was killed, so does the
sandbox. It starts once for every command, so it imports little.
"""

import fcntl
import json
import os
import select
import signal
import socket
import struct
import time
from contextlib import suppress
from errno import EPERM

from graph_service.sandbox import linux, usage
from graph_service.sandbox.confinement import become_command
from graph_service.sandbox.orders import INTERRUPT, Orders

MOST_THREADS = 1024
_MEASURE_EVERY_S = 0.04
_SHARE_OF_TIME_MEASURING = 0.1

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_QUESTION, _REPLY = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_GO_AHEAD, _CLONE_THREAD = 1, 0x10000


class Warden:
    def __init__(self, orders: Orders, service: socket.socket) -> None:
        self._orders, self._service = orders, service
        self._calls = {number: name for name, number in orders["call_numbers"].items()}
        linux.adopt_orphans()
        ours, theirs = socket.socketpair()
        self._group = os.fork()
        if self._group == 0:
            become_command(orders, theirs)
        theirs.close()
        for descriptor in orders["descriptors"]:
            os.close(descriptor)
        self._listeners = socket.recv_fds(ours, 1, 1)[1]

    def watch(self) -> str | None:
        """Until the command ends or the service hangs up, or else until the limit whose name it returns."""
        deadline, measure_at = time.monotonic() + self._orders["seconds"], 0.0
        events = select.poll()
        for descriptor in (self._service.fileno(), os.pidfd_open(self._group), *self._listeners):
            events.register(descriptor, select.POLLIN)
        while self._is_running():
            if (now := time.monotonic()) >= deadline:
                return "time"
            if now >= measure_at:
                if limit := self._limit_passed():
                    return limit
                measure_at = now + max(_MEASURE_EVERY_S, (time.monotonic() - now) / _SHARE_OF_TIME_MEASURING)
            for descriptor, event in events.poll(_MEASURE_EVERY_S * 1000):
                if descriptor == self._service.fileno():
                    if self._service.recv(1) != INTERRUPT:
                        return None
                    self._interrupt()
                    self._service.sendall(INTERRUPT)
                elif descriptor in self._listeners and event & select.POLLIN and not self._rule_on_call(descriptor):
                    return "processes"
        return "disk" if usage.exceeds_disk(self._orders["folder"], [], self._orders["disk_bytes"]) else None

    def end_everything(self) -> int:
        """The command's exit code, once no descendant is left."""
        for kill in (os.killpg, os.kill):
            with suppress(ProcessLookupError):
                kill(self._group, signal.SIGKILL)
        code = os.waitstatus_to_exitcode(os.waitpid(self._group, 0)[1])
        with suppress(ChildProcessError):
            while True:
                os.wait()
        return code if code >= 0 else 128 - code

    def _is_running(self) -> bool:
        # The first process stays unreaped until the end, so that its number cannot pass to another group.
        while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if ended.si_pid == self._group:
                return False
            os.waitpid(ended.si_pid, 0)
        return True

    def _limit_passed(self) -> str | None:
        processes = usage.members(self._group)
        if len(processes) > self._orders["processes"]:
            return "processes"
        if usage.exceeds_memory(processes, self._orders["memory_bytes"]):
            return "memory"
        return "disk" if usage.exceeds_disk(self._orders["folder"], processes, self._orders["disk_bytes"]) else None

    def _rule_on_call(self, listener: int) -> bool:
        """False for one fork too many. RLIMIT_NPROC would not do: it ignores root, and counts a user's other work."""
        question = bytearray(_QUESTION.size)
        # The caller may be interrupted or killed at any moment, which withdraws its question.
        with suppress(FileNotFoundError, InterruptedError):
            fcntl.ioctl(listener, _RECEIVE, question)
            ticket, _, _, number, _, _, first_argument, *_ = _QUESTION.unpack(question)
            call, permitted = self._calls[number], True
            if call == "clone" and first_argument & _CLONE_THREAD:
                if usage.threads(usage.members(self._group)) >= MOST_THREADS:
                    return False
            elif call in ("clone", "fork", "vfork"):
                if len(usage.members(self._group)) >= self._orders["processes"]:
                    return False
            else:
                (target,) = struct.unpack("i", struct.pack("I", first_argument & 0xFFFFFFFF))
                permitted = target in (0, -self._group) or usage.is_member(target, self._group)
            fcntl.ioctl(listener, _SEND, _REPLY.pack(ticket, 0, *((0, _GO_AHEAD) if permitted else (-EPERM, 0))))
        return True

    def _interrupt(self) -> None:
        for process in usage.members(self._group):
            # bubblewrap would die of it.
            if process != self._group or not self._orders["bubblewrap"]:
                with suppress(ProcessLookupError):
                    os.kill(process, signal.SIGINT)


def main() -> None:
    service = socket.socket(fileno=0)
    with service.makefile("rb") as lines:
        warden = Warden(json.loads(lines.readline()), service)
    for polite in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(polite, signal.default_int_handler)
    try:
        limit = warden.watch()
    finally:
        exit_code = warden.end_everything()
    with suppress(BrokenPipeError):
        service.sendall(json.dumps([exit_code, limit]).encode())
