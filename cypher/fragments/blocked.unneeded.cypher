WITH *, 0.0 AS blocked
