"""python -m benchmarks.soak [--minutes 10]. Exits with 1 if anything was lost or doubled, or if memory grew."""

import argparse
import signal
import sys

from benchmarks.soak.run import soak

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--minutes", type=float, default=10, help="0 is the short form, which kills each process once.")
signal.signal(signal.SIGTERM, signal.default_int_handler)
faults = soak(minutes := parser.parse_args().minutes)
print("\n".join(faults) or f"Nothing was lost or doubled{', and memory is flat' if minutes else ''}.")
sys.exit(bool(faults))
