// An expression: `us` as a datetime, or null for no time and for the open ends of history.
CASE WHEN DAWN_US < us < FOREVER_US THEN datetime.fromepoch(0, 0) + duration({microseconds: us}) END
