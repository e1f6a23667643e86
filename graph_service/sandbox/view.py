"""The part of the file system that sandboxed code sees, and its environment variables."""

import site
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from graph_service.sandbox.limits import Limits

TEMPORARY = ".tmp"

# Not all of /usr or /etc: images keep applications in /usr/src, and secrets in /etc and /usr/local/etc.
_SYSTEM = """
    /bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/local/lib /usr/share/fonts /usr/share/zoneinfo
    /usr/share/fontconfig /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime /etc/mime.types /etc/os-release
    /sys/devices/system/cpu /sys/devices/system/node /sys/kernel/mm/transparent_hugepage /sys/fs/cgroup/cpu.max
    /sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us
"""
_THREAD_SETTINGS = "OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS NUMEXPR_NUM_THREADS LOKY_MAX_CPU_COUNT"


@dataclass(frozen=True)
class View:
    """Every path is the same inside as outside."""

    readable: list[Path]
    writable: Path
    gpu_devices: list[Path]

    @classmethod
    def of(cls, inputs: Iterable[Path], folder: Path, gpus: tuple[int, ...]) -> "View":
        readable = [*map(Path, _SYSTEM.split()), *_python_environment(), *inputs]
        devices = []
        if gpus:
            readable += [Path("/sys/module/nvidia"), Path("/sys/module/nvidia_uvm"), Path("/usr/local/nvidia")]
            devices = [Path(f"/dev/nvidia{name}") for name in ("ctl", "-uvm", "-uvm-tools", *gpus)]
        return cls([path for path in readable if path.exists()], folder, [path for path in devices if path.exists()])


def environment(folder: Path, limits: Limits) -> dict[str, str]:
    """Built from nothing, so that no secret can be left in by oversight."""
    return {
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "HOME": str(folder / TEMPORARY),
        "TMPDIR": str(folder / TEMPORARY),
        "USER": "sandbox",
        "LANG": "C.UTF-8",
        "MPLBACKEND": "Agg",
        "PYTHONDONTWRITEBYTECODE": "1",
        "PYTHONUNBUFFERED": "1",
        **({"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {}),
        **({} if limits.gpus else {"CUDA_VISIBLE_DEVICES": ""}),
        **dict.fromkeys(_THREAD_SETTINGS.split(), str(limits.threads)),
    }


def _python_environment() -> list[Path]:
    """By its parts, since a virtual environment's own folder may be a project's."""
    packages = [*site.getsitepackages(), *([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])]
    return [
        Path(sys.executable),
        Path(sys.executable).with_name("python"),
        Path(sys.prefix, "pyvenv.cfg"),
        Path(sys.base_prefix, "lib"),
        Path(sysconfig.get_path("stdlib")),
        *map(Path, packages),
    ]
