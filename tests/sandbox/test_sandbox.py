"""Whatever would use too much gives up by itself at a few times the limit, so a broken guard hurts no machine."""

import socket
import subprocess
import sys
import threading
import time
from pathlib import Path
from uuid import uuid4

import psutil
import pytest

from graph_service.errors import BadInput, Cancelled
from graph_service.sandbox.limits import Limits
from graph_service.sandbox.running import run

ROOT = Path(__file__).parents[2]


def allowed(python, *attempts):
    """Those of the statements that raise no OSError."""
    code = f"""
import os, socket
for attempt in {attempts!r}:
    try:
        exec(attempt)
        print(attempt)
    except OSError:
        pass"""
    outcome = python(code)
    assert (outcome.exit_code, outcome.stderr) == (0, "")
    return outcome.stdout.splitlines()


def running_with(mark):
    return [each for each in psutil.process_iter(["cmdline"]) if mark in " ".join(each.info["cmdline"] or ())]


def wait_until(is_so):
    deadline = time.monotonic() + 60
    while not is_so():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_a_command_reads_its_inputs_writes_its_folder_and_gets_no_secret(python, place, monkeypatch):
    monkeypatch.setenv("A_SECRET", "hush")
    code = """
import os, shutil, subprocess, sys, tempfile, threading
shutil.copy2('given/input.txt', 'copy.txt')
tempfile.mkstemp()
threading.Thread(target=print, args=['thread']).start()
child = subprocess.Popen(['sleep', '20']); child.terminate()
print(child.wait(), os.environ['OMP_NUM_THREADS'], 'hush' in str(os.environ), file=sys.stderr)
print(*[line.split()[1] for line in open('/proc/self/status') if line.startswith('CapEff')], file=sys.stderr)
sys.exit(3)"""
    outcome = python(code, threads=2)
    assert (outcome.exit_code, outcome.stdout, outcome.stopped_by) == (3, "thread\n", None)
    assert outcome.stderr == "-15 2 False\n0000000000000000\n"
    assert {path.name: path.read_text() for path in (place / "work").iterdir()} == {"copy.txt": "input"}


def test_nothing_outside_is_read_or_changed(python, place):
    before = [
        (path.stat().st_mode, path.stat().st_mtime_ns) for path in (place / "secret.txt", place / "given/input.txt")
    ]
    attempts = (
        "open('PLACE/secret.txt')", "open('given/../secret.txt')", f"open('{ROOT}/pyproject.toml')",
        "open('PLACE/new.txt', 'w')", "open('given/new.txt', 'w')", "open('given/input.txt', 'a')",
        "os.remove('given/input.txt')", "os.truncate('given/input.txt', 0)", "os.link('PLACE/secret.txt', 'linked')",
        "os.open('given/input.txt', os.O_RDONLY | os.O_TRUNC)", "os.rename('given/input.txt', 'moved')",
        "os.symlink('PLACE/secret.txt', 'link'); open('link')", "open('given/input.txt')",
    )  # fmt: skip
    assert allowed(python, *attempts) == ["open('given/input.txt')"]
    python(
        "import os\nfor path in ('given/input.txt', 'PLACE/secret.txt'): os.chmod(path, 0o777); os.utime(path, (1, 1))"
    )
    after = [
        (path.stat().st_mode, path.stat().st_mtime_ns) for path in (place / "secret.txt", place / "given/input.txt")
    ]
    assert after == before
    assert sorted(path.name for path in place.rglob("*")) == ["given", "input.txt", "secret.txt", "work"]


def test_no_listener_is_reached(python, place):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        with socket.socket(socket.AF_UNIX) as local:
            local.bind(str(place / "given" / "listener"))
            local.listen()
            attempts = (
                f"socket.create_connection({tcp.getsockname()}, 5)",
                f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
                "socket.socket(socket.AF_UNIX).connect('given/listener')",
                "socket.socketpair()",
            )
            assert allowed(python, *attempts) == ["socket.socketpair()"]


def test_a_process_outside_is_neither_signalled_nor_read(python, request):
    user = {"user": 65534} if "nobody" in request.node.name else {}
    with subprocess.Popen(["sleep", "60"], **user) as other:
        try:
            attempts = (f"os.kill({other.pid}, 9)", f"open('/proc/{other.pid}/environ').read()", "os.setsid()")
            assert allowed(python, *attempts) == []
            assert other.poll() is None
        finally:
            other.kill()


FORKS = "import os, time\nfor _ in range(5): os.fork()\ntime.sleep(20)"
TOO_MUCH = {
    "time": ("import time; time.sleep(20)", {"seconds": 0.2}),
    "processes": (FORKS, {"processes": 6}),
    "memory": ("import time; held = b'x' * (200 << 20); time.sleep(20)", {"memory_mb": 64}),
    "memory together": (
        "import os, time; os.fork(); os.fork(); held = b'x' * (40 << 20); time.sleep(20)",
        {"memory_mb": 64},
    ),
    "memory at once": ("held = bytes(2 << 30)", {"memory_mb": 64}),
    "disk": ("for n in range(16): open(str(n), 'wb').write(bytes(1 << 20))", {"disk_mb": 4}),
    "disk in one file": ("open('f', 'wb').write(bytes(16 << 20))", {"disk_mb": 4}),
    "disk in deleted files": (
        "import tempfile, time\nheld = [tempfile.TemporaryFile() for _ in range(8)]\n"
        "for file in held: file.write(bytes(2 << 20))\ntime.sleep(20)",
        {"disk_mb": 4},
    ),
    "output": ("for _ in range(4000): print('x' * 100)", {"output_bytes": 100_000}),
}
# Measuring these reads /proc or the folder, where an ordinary user may see less.
BY_USER = ("processes", "memory together", "disk in deleted files", "disk")


@pytest.mark.parametrize(
    ("python", "name"),
    [*(("this user", name) for name in TOO_MUCH), *(("nobody", name) for name in BY_USER)],
    indirect=["python"],
)
def test_too_much_is_stopped_with_every_descendant(python, name):
    (code, limits), mark = TOO_MUCH[name], uuid4().hex
    outcome = python(f"{code}  # {mark}", **limits)
    assert outcome.stopped_by == name.split()[0]
    assert outcome.exit_code != 0
    assert len(outcome.stdout) <= 100_000
    assert running_with(mark) == []


def test_the_process_limit_is_exact(python, place):
    code = "import os, time\nfor n in range(12):\n  if not os.fork(): time.sleep(20); os._exit(0)\n  print(n)"
    outcome = python(code, processes=4)
    assert (outcome.stdout.split(), outcome.stopped_by) == (["0", "1", "2"], "processes")


def test_what_is_left_behind_is_ended_and_no_link_stays(python, place):
    mark = uuid4().hex
    code = f"""
import os, time  # {mark}
os.mkdir('deep'); os.symlink('PLACE/secret.txt', 'deep/result.csv')
if not os.fork(): time.sleep(20)"""
    assert python(code).exit_code == 0
    assert running_with(mark) == []
    assert [path.name for path in (place / "work").rglob("*")] == ["deep"]


def test_cancelling_ends_it(isolation, place):
    cancelled, mark = threading.Event(), uuid4().hex
    code = f"import time; open('began', 'w'); time.sleep(30)  # {mark}"
    threading.Thread(target=lambda: (wait_until((place / "work/began").exists), cancelled.set())).start()
    with pytest.raises(Cancelled):
        run([sys.executable, "-c", code], folder=place / "work", cancelled=cancelled, isolation=isolation)
    assert running_with(mark) == []


def test_it_ends_when_the_service_is_killed(isolation, place):
    mark = uuid4().hex
    command = [sys.executable, "-c", f"import os, time; os.fork(); open('began', 'w'); time.sleep(90)  # {mark}"]
    code = "from graph_service.sandbox.running import *\n"
    code += f"run({command!r}, folder=Path({str(place / 'work')!r}), isolation={isolation!r}, limits=Limits(90))"
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT) as service:
        try:
            wait_until((place / "work/began").exists)
        finally:
            service.kill()
    wait_until(lambda: not running_with(mark))


@pytest.mark.parametrize("isolation", ["landlock"], indirect=True)
@pytest.mark.parametrize("has_landlock", [True, False])
def test_where_namespaces_are_refused_landlock_is_used_and_with_neither_nothing_runs(place, has_landlock, isolation):
    # As Docker's default profile refuses them.
    code = f"""
import errno, pyseccomp as s
from graph_service.sandbox.running import *
rules = s.SyscallFilter(s.ALLOW)
rules.add_rule(s.ERRNO(errno.EPERM), "clone", s.Arg(0, s.MASKED_EQ, 0x20000, 0x20000))
if not {has_landlock}:
    rules.add_rule(s.ERRNO(errno.ENOSYS), 444)
rules.load()
run(["touch", "ran"], folder=Path({str(place)!r}))
print(available_isolation())"""
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert (done.stdout, (place / "ran").exists()) == (("landlock\n", True) if has_landlock else ("", False))
    assert has_landlock or "apt install bubblewrap" in done.stderr


def test_bad_limits_and_inputs_are_refused(isolation, place):
    with pytest.raises(BadInput, match="limit seconds is nan"):
        Limits(seconds=float("nan"))
    for inputs, fault in (({"../up": place / "given"}, "plain file name"), ({"a": place / "none"}, "does not exist")):
        with pytest.raises(BadInput, match=fault):
            run(["true"], folder=place / "work", inputs=inputs, isolation=isolation)
    assert run(["no-such-program"], folder=place / "work", isolation=isolation).exit_code != 0
