"""Runs untrusted code, isolated by the operating system. `running.run` is the way in."""
