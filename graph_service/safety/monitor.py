"""Keeps outcomes and incidents in step with the scene."""

from graph_service.database.connection import Transaction
from graph_service.scene.editor import Editor
from graph_service.scene.world_record import WorldRecord


class Monitor:
    def react(self, transaction: Transaction, world: WorldRecord) -> None:
        """A world with no rules has nothing to keep."""

    def catch_up(self, editor: Editor, name: str) -> None:
        """A world with no rules has nothing to keep."""
