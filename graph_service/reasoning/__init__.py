"""Chooses who answers a question: the computation, or a model that is handed computed facts."""
