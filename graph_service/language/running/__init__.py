"""A plan to a result, on one world. `execution` is the way in."""
