"""A world as people look at it: what the viewer draws, pictures, and DataFrames."""
