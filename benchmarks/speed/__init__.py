"""The speed goals, each beside its peer. `python -m benchmarks.speed --help` lists the parts."""
