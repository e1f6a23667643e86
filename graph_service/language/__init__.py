"""Words to a plan, a plan to a computed answer, and fact sheets."""
