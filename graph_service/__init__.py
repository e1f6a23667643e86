"""Groundgraph: a lasting, metric model of a real place, with answers by computation."""
