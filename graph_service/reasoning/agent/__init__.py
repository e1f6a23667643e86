"""The code agent: a model writes Python, one cell at a time, in a sandbox. `loop.run_agent` is the way in."""
