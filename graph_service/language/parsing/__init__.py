"""Words to a plan. `parser.parse` is the way in."""
