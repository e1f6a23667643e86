"""The two seccomp filters: which system calls exist for sandboxed code, and which wait for the warden's consent."""

import errno
import os
import socket
import tempfile
from functools import cache
from typing import Any

from graph_service.sandbox.limits import Isolation

FORKING = ("clone", "fork", "vfork")
# The first argument of each names a process, which without a PID namespace might be anyone's.
AIMED = ("kill", "tkill", "tgkill", "sched_setaffinity")

_HARMLESS = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range dup dup2 dup3
    creat stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents
    getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink
    symlinkat ftruncate fsync fdatasync fadvise64 sendfile umask pipe pipe2 poll ppoll select pselect6 epoll_create
    epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd eventfd2 timerfd_create timerfd_settime
    sendto recvfrom recvmsg shutdown getsockname getpeername getsockopt
    brk mmap munmap mremap mprotect madvise msync mincore mbind get_mempolicy membarrier
    execve exit exit_group wait4 waitid futex set_robust_list set_tid_address rseq arch_prctl restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigpending rt_sigtimedwait sigaltstack pause alarm
    getitimer setitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups getresuid getresgid getrlimit setrlimit
    getrusage getpriority getcpu getrandom uname sysinfo sched_yield sched_getaffinity sched_getparam
    sched_getscheduler sched_get_priority_min sched_get_priority_max
"""
# Landlock does not guard these. Libraries call them in passing, as in copying a file, so they succeed and do nothing.
_IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat setpriority flock
"""
_UNSUPPORTED = "fallocate listxattr llistxattr flistxattr getxattr lgetxattr fgetxattr setxattr lsetxattr fsetxattr"
# Nothing leaves the process group, so one signal to the group ends everything.
_FORBIDDEN = "setsid setpgid truncate connect"

_NEW_NAMESPACES = 0x7E020000
_TERMINAL_AND_BLOCKING_IOCTLS = (0x5401, 0x802C542A, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
# Duplicating and flags. Not locks, which could hold up the service, nor F_SETOWN, which sends signals.
_FCNTLS = (0, 1, 2, 3, 4, 1030)
_PRCTLS = (15, 16, 23, 0x53564D41)
_SOCKET_TYPE = 0xF


@cache
def allowed(*, gpu: bool) -> bytes:
    """Whatever is not named here does not exist. That includes clone3, whose flags a filter cannot read."""
    seccomp = _library()
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))

    def allow(name: str, *conditions: object) -> None:
        _add(rules, seccomp.ALLOW, name, *conditions)

    def equal(argument: int, value: int, mask: int = 0xFFFFFFFF) -> object:
        return seccomp.Arg(argument, seccomp.MASKED_EQ, mask, value)

    for name in (*_HARMLESS.split(), *AIMED, "fork", "vfork"):
        allow(name)
    for names, code in ((_IGNORED, 0), (_UNSUPPORTED, errno.EOPNOTSUPP), (_FORBIDDEN, errno.EPERM)):
        for name in names.split():
            _add(rules, seccomp.ERRNO(code), name)
    allow("clone", equal(0, 0, _NEW_NAMESPACES))
    allow("prlimit64", equal(0, 0))
    # A pair of datagram sockets could still send to any address.
    allow("socketpair", equal(0, socket.AF_UNIX), equal(1, socket.SOCK_STREAM, _SOCKET_TYPE))
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file that is opened only for reading be emptied.
        allow(name, equal(flags, 0, os.O_TRUNC))
        for mode in (os.O_WRONLY, os.O_RDWR):
            allow(name, equal(flags, mode, os.O_ACCMODE))
    for command in _FCNTLS:
        allow("fcntl", equal(1, command))
    for option in _PRCTLS:
        allow("prctl", equal(0, option))
    if gpu:
        # CUDA listens on a local socket of its own. Its driver's requests are of type 'F', or for memory of type 0.
        allow("socket", equal(0, socket.AF_UNIX), equal(1, socket.SOCK_SEQPACKET, _SOCKET_TYPE))
        for name in ("bind", "listen", "setsockopt", "memfd_create"):
            allow(name)
        for kind in (ord("F"), 0):
            allow("ioctl", equal(1, kind << 8, 0xFF00))
    else:
        _add(rules, seccomp.ERRNO(errno.EPERM), "socket")
    for request in _TERMINAL_AND_BLOCKING_IOCTLS:
        allow("ioctl", equal(1, request))
    return _compiled(rules)


@cache
def referred(isolation: Isolation) -> bytes:
    seccomp = _library()
    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in (*FORKING, *(AIMED if isolation == "landlock" else ())):
        _add(rules, seccomp.NOTIFY, name)
    return _compiled(rules)


def number(name: str) -> int:
    """Negative where this processor has no such call."""
    seccomp = _library()
    return int(seccomp.resolve_syscall(seccomp.Arch.NATIVE, name))


def _add(rules: Any, action: int, name: str, *conditions: object) -> None:
    if number(name) >= 0:
        rules.add_rule(action, name, *conditions)


def _compiled(rules: Any) -> bytes:
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _library() -> Any:
    # Importing it fails where there is no libseccomp.
    import pyseccomp

    return pyseccomp
