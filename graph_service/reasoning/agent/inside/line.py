"""The kernel's end of the channel."""

import os
import socket
import threading
from typing import Any

from . import wire


class ToolError(Exception):
    pass


class Line:
    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self._socket, self._received = socket.socket(fileno=descriptor), bytearray()
        self._turn, self._owner = threading.Lock(), os.getpid()
        self.is_in_cell = False
        self._is_busy = self._was_interrupted = False

    @property
    def is_forked(self) -> bool:
        return os.getpid() != self._owner

    def on_interrupt(self, *_: object) -> None:
        """Held back during an exchange, since half a message would put both ends out of step."""
        self._was_interrupted = self._is_busy
        if self.is_in_cell and not self._is_busy:
            raise KeyboardInterrupt

    def call(self, name: str, /, *arguments: object, **keywords: object) -> Any:
        if self.is_forked:
            raise ToolError("Only the kernel's own process can call tools.")
        reply = self.exchange({"call": name, "arguments": arguments, "keywords": keywords})
        if self._was_interrupted and threading.current_thread() is threading.main_thread():
            self._was_interrupted = False
            raise KeyboardInterrupt
        if "error" in reply:
            raise ToolError(reply["error"])
        return reply["result"]

    def exchange(self, message: dict[str, Any]) -> dict[str, Any]:
        encoded, is_main = wire.encode(message), threading.current_thread() is threading.main_thread()
        with self._turn:
            self._is_busy, self._was_interrupted = is_main, False
            try:
                self._socket.sendall(encoded)
                while (reply := wire.take(self._received)) is None:
                    if not (chunk := self._socket.recv(1 << 20)):
                        os._exit(0)
                    self._received += chunk
                return reply
            finally:
                self._is_busy = False
