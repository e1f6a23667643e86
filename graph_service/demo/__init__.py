"""The example warehouse, shown off."""
