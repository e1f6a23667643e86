// An expression: whether it is known that everything with one of `labels` was on the move. Finding out would cost more than it saves.
false
