// include moment
RETURN world {.*, created: null, now: null} AS stored
