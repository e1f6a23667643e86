"""The safety benchmark's work in PostGIS, on a cluster of its own."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import psycopg
from psycopg import sql

from benchmarks import postgres
from benchmarks.site_data import Box

# Commits are flushed to disk, as Neo4j's are. Compiling queries costs more than it saves at these sizes.
_SETTINGS = {"shared_buffers": "1GB", "work_mem": "128MB", "max_wal_size": "4GB", "jit": "off", "random_page_cost": 1.1}

_TABLES = """
CREATE EXTENSION postgis;
CREATE FUNCTION footprint(x float8, y float8, length float8, width float8, yaw float8) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN CASE WHEN length = 0 AND width = 0 THEN ST_Point(x, y) ELSE ST_Affine(
  ST_MakeEnvelope(-length / 2, -width / 2, length / 2, width / 2), cos(yaw), -sin(yaw), sin(yaw), cos(yaw), x, y) END;
CREATE TEMP TABLE stated (id text, label text, x float8, y float8, z float8, length float8, width float8, height float8,
  yaw float8);
CREATE TABLE fixed (id text, label text, shape geometry, low float8, high float8);
CREATE TABLE mover (id text PRIMARY KEY, label text, shape geometry, low float8, high float8) WITH (fillfactor = 30);
CREATE TABLE history (time_us int8, id text, x float8, y float8, z float8, yaw float8);
CREATE INDEX ON history USING brin (time_us);
CREATE TABLE incident (rule text, subject text, other text, start_us int8, last_us int8, worst float8, open bool)
  WITH (fillfactor = 50);
CREATE UNIQUE INDEX ON incident (rule, subject, other) WHERE open;
"""
_FILL = """
INSERT INTO fixed SELECT id, label, footprint(x, y, length, width, yaw), z - height / 2, z + height / 2 FROM stated;
ALTER TABLE fixed ADD PRIMARY KEY (id);
CREATE INDEX ON fixed USING gist (shape);
"""
_JOIN = """
SELECT {name} AS rule, a.id AS subject, b.id AS other, gap FROM {subjects} a JOIN {others} b
  ON ST_DWithin(a.shape, b.shape, {limit}) AND a.label = ANY({subject_labels}) AND b.label = ANY({other_labels}),
  LATERAL (SELECT sqrt(ST_Distance(a.shape, b.shape) ^ 2 + greatest(a.low - b.high, b.low - a.high, 0) ^ 2)) g(gap)
WHERE gap < {limit} - 5e-9
"""
_FRAME = """
CREATE FUNCTION frame(now_us int8, ids text[], labels text[], xs float8[], ys float8[], zs float8[],
  lengths float8[], widths float8[], heights float8[], yaws float8[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO history SELECT now_us, * FROM unnest(ids, xs, ys, zs, yaws);
  INSERT INTO mover SELECT id, label, footprint(x, y, l, w, radians(yaw)), z - h / 2, z + h / 2
    FROM unnest(ids, labels, xs, ys, zs, lengths, widths, heights, yaws) seen(id, label, x, y, z, l, w, h, yaw)
    ON CONFLICT (id) DO UPDATE SET shape = excluded.shape, low = excluded.low, high = excluded.high;
  UPDATE incident SET open = false WHERE open AND last_us < now_us - {gap_us};
  INSERT INTO incident SELECT rule, subject, other, now_us, now_us, gap, true FROM ({joins}) found
    ON CONFLICT (rule, subject, other) WHERE open
    DO UPDATE SET last_us = now_us, worst = least(incident.worst, excluded.worst);
END $$
"""
_FRAME_COLUMNS = ("id", "label", "x", "y", "z", "length", "width", "height", "yaw_deg")


class Party(NamedTuple):
    table: str
    labels: list[str]


class Clearance(NamedTuple):
    name: str
    subjects: Party
    others: Party
    limit_m: float


class Site:
    def __init__(
        self, connection: psycopg.Connection, boxes: Iterable[Box], rules: Sequence[Clearance], gap_us: int
    ) -> None:
        self._connection = connection
        connection.execute(_TABLES)
        with connection.cursor().copy("COPY stated FROM STDIN") as copy:
            for *box, qw, _, _, qz in boxes:
                copy.write_row((*box, 2 * math.atan2(qz, qw)))
        connection.execute(_FILL)
        for party in (party for rule in rules for party in (rule.subjects, rule.others) if party.table == "fixed"):
            index = sql.SQL("CREATE INDEX ON fixed USING gist (shape) WHERE label = ANY({})")
            connection.execute(index.format(party.labels))
        connection.execute("CREATE INDEX ON fixed (label)")
        moving = [rule for rule in rules if "mover" in (rule.subjects.table, rule.others.table)]
        connection.execute(sql.SQL(_FRAME).format(gap_us=gap_us, joins=_joins(moving)))
        self._check = _joins(rules)
        self.tune()

    def tune(self) -> None:
        self._connection.execute("VACUUM ANALYZE")
        self._connection.execute("CHECKPOINT")

    def observe(self, time_us: int, rows: Sequence[Mapping[str, Any]]) -> None:
        columns = [[row.get(name, 0.0) for row in rows] for name in _FRAME_COLUMNS]
        call = "SELECT frame(%s, %s, %s, %b, %b, %b, %b, %b, %b, %b)"
        self._connection.execute(call, [time_us, *columns], prepare=True)

    def violations(self) -> list[tuple[str, str, str, float]]:
        return self._connection.execute(self._check, prepare=True, binary=True).fetchall()

    def incidents(self) -> set[tuple[str, str, str, int]]:
        return set(self._connection.execute("SELECT rule, subject, other, start_us FROM incident"))


def _joins(rules: Sequence[Clearance]) -> sql.Composed:
    return sql.SQL(" UNION ALL ").join(
        sql.SQL(_JOIN).format(
            name=rule.name,
            limit=rule.limit_m,
            subjects=sql.Identifier(rule.subjects.table),
            others=sql.Identifier(rule.others.table),
            subject_labels=rule.subjects.labels,
            other_labels=rule.others.labels,
        )
        for rule in rules
    )


@contextmanager
def own_cluster() -> Iterator[psycopg.Connection]:
    with postgres.own_cluster(_SETTINGS) as url, psycopg.connect(url, autocommit=True) as connection:
        yield connection
