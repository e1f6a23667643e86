"""Groundgraph as an agent that other agents give tasks to, over the Agent2Agent protocol."""
