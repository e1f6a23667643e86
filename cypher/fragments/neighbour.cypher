// An expression: what `relate` needs to know of `other`. Lists of these sort nearest first, then by id.
[gap, other_id, other,
  // include rests_on
  ,
  // include lies_inside
]
