// An expression: the bounds from `low` to `high` as a box, as far as `candidates` needs one.
[i IN [0, 1, 2] | (low[i] + high[i]) / 2.0] + [i IN [0, 1, 2] | abs(high[i] - low[i]) / 2.0]
