"""The calls to Linux that Python does not wrap."""

import ctypes
import os
import struct

_libc = ctypes.CDLL(None, use_errno=True)

_SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVILEGES, _SET_PARENT_DEATH_SIGNAL = 36, 38, 1
_SET_FILTER, _NEW_LISTENER = 1, 8
_CAPABILITIES_VERSION = 0x20080522
_INSTRUCTION_BYTES = 8


def system_call(purpose: str, number: int, *arguments: int | bytes | None) -> int:
    return _call(purpose, "syscall", number, *arguments)


def adopt_orphans() -> None:
    _call("adopting orphans", "prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def die_with_parent() -> None:
    _call("dying with the parent", "prctl", _SET_PARENT_DEATH_SIGNAL, 9, 0, 0, 0)


def forbid_new_privileges() -> None:
    _call("no_new_privs", "prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)


def drop_capabilities() -> None:
    _call("dropping capabilities", "capset", struct.pack("Ii", _CAPABILITIES_VERSION, 0), bytes(24))


def install_filter(seccomp_number: int, program: bytes, *, listened_to: bool = False) -> int:
    """Gives the descriptor on which the filter's questions arrive, if it is listened to."""
    instructions = ctypes.create_string_buffer(program)
    described = struct.pack("HP", len(program) // _INSTRUCTION_BYTES, ctypes.addressof(instructions))
    return system_call("seccomp", seccomp_number, _SET_FILTER, _NEW_LISTENER if listened_to else 0, described)


def _call(purpose: str, function: str, *arguments: int | bytes | None) -> int:
    result: int = getattr(_libc, function)(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(f"{purpose}: {os.strerror(ctypes.get_errno())}")
    return result
