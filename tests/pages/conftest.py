import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from perception.pages.tab import BrowserFailed, find_chromium


class Site(ThreadingHTTPServer):
    """Serves the pages beside this file, and remembers what was asked for. In them, OTHER is the other site."""

    def __init__(self, other=""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.other, self.asked = f"http://127.0.0.1:{self.server_port}", other, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        name = self.path.partition("?")[0].strip("/")
        self.server.asked.append(name)
        file = Path(__file__).with_name(f"{name}.html")
        body = file.read_text().replace("OTHER", self.server.other).encode() if file.is_file() else b"Not here"
        self.send_response(302 if name == "away" else 200 if file.is_file() else 404)
        self.send_header("Location", f"{self.server.other}/widget")
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture(scope="session", autouse=True)
def chromium():
    try:
        return find_chromium(None)
    except BrowserFailed as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def other_site():
    with Site() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def site(other_site):
    # By another name, so that Chromium gives its frames a process of their own.
    with Site(other_site.url.replace("127.0.0.1", "localhost")) as server:
        yield server
        server.shutdown()
