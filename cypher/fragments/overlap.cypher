// An expression, after `gap`: [how far b reaches into the upright box a on the floor plan, how far along a it begins].
CASE WHEN test.side IS NULL THEN null
  WHEN size(b) > UPRIGHT_SLOTS THEN
    [CASE WHEN a[HALF_U] - abs(b_u) < a[HALF_V] - abs(b_v) THEN a[HALF_U] - abs(b_u) ELSE a[HALF_V] - abs(b_v) END, null]
  ELSE [reduce(least = 1e300, depth IN [-apart_u, -apart_v,
      b[HALF_U] + abs(cosine) * a[HALF_U] + abs(sine) * a[HALF_V] - abs(b_u * cosine + b_v * sine),
      b[HALF_V] + abs(sine) * a[HALF_U] + abs(cosine) * a[HALF_V] - abs(b_u * sine - b_v * cosine)] |
      CASE WHEN depth < least THEN depth ELSE least END),
    a[HALF_U] + b_u - abs(cosine) * b[HALF_U] - abs(sine) * b[HALF_V]]
END
