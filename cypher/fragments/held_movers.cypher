// world, now_us -> movers. Only the past needs them.
WITH *, [] AS movers
