// a (a box), reach, labels (stored labels, or null for all) -> other, b: all that may be within `reach` of `a`.
// include in_windows
// include within_reach
