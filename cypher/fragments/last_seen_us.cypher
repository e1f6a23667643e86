// An expression: when `other` was last seen.
other.seen_us
