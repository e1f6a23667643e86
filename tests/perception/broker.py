"""A real mosquitto on a free loopback port. Import the `broker` fixture into a test module or a conftest."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from paho.mqtt.publish import multiple


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class Broker:
    def __init__(self, program: str, folder: Path) -> None:
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        self._program = program
        self._folder = folder
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, settings: str = "allow_anonymous true") -> None:
        configuration = self._folder / "mosquitto.conf"
        configuration.write_text(
            f"user {getpass.getuser()}\npersistence true\npersistence_location {self._folder}/\n"
            f"max_queued_messages 0\nlistener {self.port} 127.0.0.1\n{settings}\n"
        )
        self._process = subprocess.Popen([self._program, "-c", str(configuration)], stderr=subprocess.DEVNULL)
        deadline = time.monotonic() + 10
        while time.monotonic() < deadline and self._process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.02)
        self.stop()
        pytest.fail("mosquitto did not start")

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait(10)

    def publish(self, topic: str, *payloads: str | bytes) -> None:
        """Returns once the broker has them all."""
        multiple([(topic, payload, 1, False) for payload in payloads], hostname="127.0.0.1", port=self.port)


@pytest.fixture
def broker(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Broker]:
    program = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin:/usr/local/sbin")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("mosquitto is not installed (apt-get install mosquitto)")
    running = Broker(program, tmp_path_factory.mktemp("mosquitto"))
    running.start()
    yield running
    running.stop()
