"""Ties the words of the rules in force to a world's labels and zones."""

from graph_service.database.connection import Transaction
from graph_service.scene.world_record import WorldRecord


def resolve_rules(transaction: Transaction, world: WorldRecord) -> None:
    [row] = transaction.run("reads/rule_words", world=world.name)
    may_be, words = world.vocabulary.may_be, row["words"]
    open_words = {label: found for label in row["labels"] if (found := [word for word in words if may_be(label, word)])}
    transaction.run("writes/resolve_rules", world=world.name, open_words=open_words)
