"""DBOS's side: a queue for each kind of job, and a workflow for each turn of a job."""

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions
from sqlalchemy import Connection as Transaction

from graph_service.job_store.connection import Connection

APPLICATION = "groundgraph"
WORKFLOW = "attempt"
VERSION = "1"
"""By default DBOS takes a hash of the source, and an upgrade would strand what is queued."""


class Queue:
    def __init__(self, connection: Connection) -> None:
        with connection.own_errors():
            DBOS.migrate(connection.engine.url.render_as_string(hide_password=False))
        self._client = DBOSClient(
            system_database_engine=connection.engine,
            serializer=DBOSPortableJSONSerializer(),  # in place of pickle
            application_name=APPLICATION,
            retry_connection_errors=False,
            lazy=True,
        )

    def add(self, transaction: Transaction, job: str, kind: str, turn: int, delay_s: float = 0) -> None:
        options = EnqueueOptions(
            workflow_name=WORKFLOW, queue_name=kind, workflow_id=f"{job}-{turn}", app_version=VERSION
        )
        if delay_s:
            options["delay_seconds"] = delay_s
        self._client.enqueue_in_transaction(transaction, options, job, turn)

    def taken(self) -> list[tuple[str, int, str | None]]:
        """Each turn that has left its queue, with the worker that has it; None where it is over."""
        statuses = ["PENDING", "SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
        found = self._client.list_workflows(name=WORKFLOW, status=statuses, load_input=False, load_output=False)
        turns = []
        for each in found:
            job, turn = each.workflow_id.split("-")
            turns.append((job, int(turn), each.executor_id if each.status == "PENDING" else None))
        return turns

    def discard(self, job: str, turn: int) -> None:
        self._client.delete_workflows([f"{job}-{turn}"])
