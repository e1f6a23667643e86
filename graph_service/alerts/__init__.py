"""Tells people and programs of the events of worlds and of models, by webhook, chat and email."""
