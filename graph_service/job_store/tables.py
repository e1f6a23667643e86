"""Our tables. DBOS has its own beside them, which hold only ids."""

import sqlalchemy as sa

FORMAT = 1

metadata = sa.MetaData()

# People's text is kept as JSON, since PostgreSQL's text cannot hold every character.
jobs = sa.Table(
    "groundgraph_jobs",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("world", sa.Text, index=True),
    sa.Column("title", sa.JSON),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("submitter", sa.Text, nullable=False),
    sa.Column("submitted", sa.Double, nullable=False),
    sa.Column("changed", sa.Double, nullable=False),
    sa.Column("orders", sa.JSON),
    sa.Column("trace", sa.Text),
    sa.Column("context", sa.Text, comment="Of an A2A task."),
    sa.Column("conversation", sa.JSON),
    sa.Column("turn", sa.Integer, default=1, comment="Rises at each queueing. Only the newest turn may report."),
    sa.Column("is_parked", sa.Boolean, default=False, comment="Off the queue, behind an earlier job of its world."),
    sa.Column("worker", sa.Text, index=True, comment="Set for as long as an attempt may be running."),
    sa.Column("attempts", sa.Integer, default=0),
    sa.Column("retries", sa.Integer, nullable=False),
    sa.Column("failures", sa.Integer, default=0),
    sa.Column("losses", sa.Integer, default=0, comment="Attempts whose worker died."),
    sa.Column("lines", sa.Integer, default=0),
    sa.Column("progress", sa.JSON),
    sa.Column("reason", sa.JSON),
    sa.Column("is_bad_input", sa.Boolean, default=False),
    sa.Column("result", sa.JSON),
    sa.Column("files", sa.JSON, default=[]),
)
lines = sa.Table(
    "groundgraph_job_lines",
    metadata,
    sa.Column("job", sa.Text, sa.ForeignKey(jobs.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("text", sa.JSON),
)
chunks = sa.Table(
    "groundgraph_job_chunks",
    metadata,
    sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("job", sa.Text, nullable=False),
    sa.Column("turn", sa.Integer, nullable=False, comment="The one that made the file, or 0 for an input."),
    sa.Column("name", sa.JSON, nullable=False),
    sa.Column("stored", sa.Double, nullable=False),
    sa.Column("modified", sa.Double, nullable=False),
    sa.Column("content", sa.LargeBinary, nullable=False),
    sa.Index("groundgraph_job_chunks_job", "job", "turn", "stored"),
)
workers = sa.Table(
    "groundgraph_workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("kinds", sa.JSON, nullable=False),
    sa.Column("alive_until", sa.Double, nullable=False),
)
formats = sa.Table("groundgraph_job_format", metadata, sa.Column("number", sa.Integer, primary_key=True))
