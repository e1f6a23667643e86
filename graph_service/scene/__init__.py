"""The world model: writing sightings, identity, history, actions and spatial reads."""
