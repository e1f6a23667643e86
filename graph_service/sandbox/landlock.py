"""Confines this process to some paths with Landlock, which needs no namespace and no privilege."""

import os
import struct
from collections.abc import Iterable
from pathlib import Path

from graph_service.sandbox.linux import system_call

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_MAKE_DEVICES, _TRUNCATE, _DEVICE_IOCTL = 1 << 6 | 1 << 11, 1 << 14, 1 << 15
_READ = _EXECUTE | _READ_FILE | _READ_DIR
_OF_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _DEVICE_IOCTL
_RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15, 4: 15}
_ABSTRACT_SOCKETS_AND_SIGNALS = 3

_ABOUT_THE_MACHINE = ("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/dev/urandom", "/dev/random")
_FOR_CUDA = ("/proc/driver/nvidia", "/proc/devices", "/proc/sys/vm/mmap_min_addr")


def restrict(readable: Iterable[str], writable: str, gpu_devices: list[str]) -> None:
    """What an older kernel's Landlock leaves open (truncating, signals) the system call filters close."""
    version = system_call("Landlock", _CREATE_RULESET, None, 0, _ASK_VERSION)
    everything = (1 << _RIGHTS_BY_VERSION.get(version, 16)) - 1
    handled = struct.pack("QQQ", everything, 0, _ABSTRACT_SOCKETS_AND_SIGNALS if version >= 6 else 0)
    ruleset = system_call("Landlock", _CREATE_RULESET, handled, len(handled), 0)

    rights = dict.fromkeys([*readable, *_ABOUT_THE_MACHINE], _READ)
    rights |= dict.fromkeys(["/dev/null", "/dev/zero", *gpu_devices], _OF_FILES)
    if gpu_devices:
        rights |= dict.fromkeys(_FOR_CUDA, _READ) | {"/proc/self/task": _OF_FILES}
    rights[writable] = ~_MAKE_DEVICES
    for path, allowed in rights.items():
        if Path(path).exists():
            possible = everything if Path(path).is_dir() else everything & _OF_FILES
            rule = struct.pack("=Qi", allowed & possible, os.open(path, os.O_PATH))
            system_call(f"Landlock, for {path}", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
    system_call("Landlock", _RESTRICT_SELF, ruleset, 0)
