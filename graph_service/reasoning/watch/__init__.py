"""Keeps figures on each model, and tries a canary beside a tier's model. See docs/watching-models.md."""
