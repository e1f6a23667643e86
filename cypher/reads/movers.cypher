// include on_the_move
RETURN collect(other.id) AS ids
