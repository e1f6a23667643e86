WITH *, subject.box AS a, 0.0 AS looseness
