// For each of $pairs (two places in $boxes): the gap, then whether the first is on or in the second, and the reverse.
UNWIND $pairs AS places
WITH $boxes[places[0]] AS a, $boxes[places[1]] AS b
// include gap
WITH gap, CASE WHEN gap > CONTACT_M THEN [false, false, false, false] ELSE
  reduce(holds = [], order IN [[a, b], [b, a]] | holds + head([a IN [order[0]] | head([b IN [order[1]] | [
    // include rests_on
    ,
    // include lies_inside
  ]])]))
END AS holds
RETURN collect([gap] + holds) AS contacts
