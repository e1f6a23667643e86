"""Real Chromium, which can reach loopback and nothing else."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 120_000


@contextmanager
def chromium_context(**options):
    """Keep it for one module at most: while it is open, its thread can run no other event loop."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install Chromium, so that `chromium` is on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--enable-unsafe-swiftshader"]
        context = playwright.chromium.launch(executable_path=program, args=flags).new_context(**options)
        context.set_default_timeout(PATIENCE_MS)
        yield context
