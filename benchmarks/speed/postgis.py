"""The same work in PostGIS. An upright box is a footprint under GiST, with a range of heights."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Self

import psycopg
from psycopg import sql

from benchmarks.speed.movers import MOVING_LABELS, Clearance, Frame
from graph_service.database.library import constants

# Commits are flushed to disk, as Neo4j's are. Compiling queries costs more than it saves at these sizes.
SETTINGS = {
    "shared_buffers": "1GB",
    "work_mem": "128MB",
    "maintenance_work_mem": "512MB",
    "max_wal_size": "4GB",
    "jit": "off",
    "random_page_cost": 1.1,
}

_TABLES = """
CREATE EXTENSION postgis;
CREATE EXTENSION btree_gist;
CREATE FUNCTION footprint(x float8, y float8, length float8, width float8, yaw float8) RETURNS geometry
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN CASE WHEN length = 0 AND width = 0 THEN ST_Point(x, y) ELSE ST_Affine(
  ST_MakeEnvelope(-length / 2, -width / 2, length / 2, width / 2), cos(yaw), -sin(yaw), sin(yaw), cos(yaw), x, y) END;
CREATE TEMP TABLE stated (id text, label text, x float8, y float8, z float8, length float8, width float8, height float8,
  qw float8, qx float8, qy float8, qz float8);
CREATE TABLE fixed (id text, label text, shape geometry, low float8, high float8);
CREATE TABLE neighbour (id text, other text, gap float8);
CREATE TABLE mover (id text PRIMARY KEY, label text, shape geometry, low float8, high float8) WITH (fillfactor = 30);
CREATE TABLE history (time_us int8, id text, x float8, y float8, z float8, yaw float8);
CREATE INDEX ON history USING brin (time_us);
CREATE TABLE incident (rule text, subject text, other text, start_us int8, last_us int8, worst float8, open bool)
  WITH (fillfactor = 50);
CREATE UNIQUE INDEX ON incident (rule, subject, other) WHERE open;
"""
_FILL = """
INSERT INTO fixed SELECT id, label, footprint(x, y, length, width, 2 * atan2(qz, qw)), z - height / 2, z + height / 2
  FROM stated;
ALTER TABLE fixed ADD PRIMARY KEY (id);
CREATE INDEX ON fixed USING gist (shape);
ANALYZE fixed;
"""
_GAP = "sqrt(ST_Distance(a.shape, b.shape) ^ 2 + greatest(a.low - b.high, b.low - a.high, 0) ^ 2)"
# OFFSET 0 keeps the planner from working the gap out again wherever it is named.
_WITHIN = f"""
SELECT * FROM (SELECT b.id, b.label, {_GAP} AS gap FROM fixed b WHERE b.shape && ST_Expand(a.shape, {{reach}})
  AND b.low <= a.high + {{reach}} AND a.low <= b.high + {{reach}} AND b.id <> a.id OFFSET 0) found
WHERE gap <= {{reach}} + 5e-9
"""
_NEAR = (
    f"SELECT b.* FROM fixed a, LATERAL ({_WITHIN.format(reach='%(radius)s')}) b WHERE a.id = %(id)s ORDER BY gap, id"
)
# The `<->` operator ranks by footprint alone. Searches that widen until they hold enough give the nearest by gap.
_ENOUGH_WITHIN = f"""
(SELECT array_agg(id) AS ids, array_agg(gap) AS gaps FROM ({_WITHIN} ORDER BY gap, id LIMIT {{most}}) nearest
 HAVING count(*) >= {{least}})
"""
_LINK = """
INSERT INTO neighbour SELECT a.id, unnest(ids), unnest(gaps) FROM fixed a, LATERAL ({searches} LIMIT 1) found
WHERE (a.ctid::text::point)[0]::int % {writers} = {writer}
"""
_SHORT_REACHES_M = (0.15, 0.5, 1.5)
_JOIN = f"""
SELECT {{name}} AS rule, a.id AS subject, b.id AS other, gap {{columns}} FROM {{subjects}} a JOIN {{others}} b
  ON ST_DWithin(a.shape, b.shape, {{limit}}) {{condition}}
  AND a.label = ANY({{subject_labels}}) AND b.label = ANY({{other_labels}}), LATERAL (SELECT {_GAP}) g(gap)
WHERE gap < {{limit}} - 5e-9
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
_SIGHTED = """
CREATE TEMP TABLE sighted (time_us int8, id text, label text, x float8, y float8, z float8, l float8, w float8,
  h float8, yaw float8)
"""
_TRACKS = """
CREATE TABLE track AS SELECT time_us, id, label, footprint(x, y, l, w, radians(yaw)) AS shape, z - h / 2 AS low,
  z + h / 2 AS high FROM sighted;
CREATE INDEX ON track USING gist (time_us, shape);
CREATE INDEX ON track (label);
"""
# CREATE TABLE AS may use parallel workers, which INSERT may not.
_REPLAY = """
CREATE TABLE replayed AS
WITH marked AS (
  SELECT *, coalesce(time_us - lag(time_us) OVER pair > {gap_us}, true) AS opens FROM ({joins}) found
  WINDOW pair AS (PARTITION BY rule, subject, other ORDER BY time_us)),
numbered AS (
  SELECT *, count(*) FILTER (WHERE opens) OVER (PARTITION BY rule, subject, other ORDER BY time_us) AS number
  FROM marked)
SELECT rule, subject, other, min(time_us) AS start_us, max(time_us) AS last_us, min(gap) AS worst FROM numbered
GROUP BY rule, subject, other, number
"""

Incidents = dict[tuple[str, str, str, int], float]
"""Rule, subject, other party and start, with the worst gap."""


class Site:
    def __init__(self, address: str) -> None:
        self._address = address
        self._connection = psycopg.connect(address, autocommit=True)
        self._connection.execute(_TABLES)
        self._rules: Sequence[Clearance] = ()
        self._fixed_labels: dict[str, list[str]] = {}
        self._gap_us = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def tune(self) -> None:
        self._connection.execute("VACUUM ANALYZE")
        self._connection.execute("CHECKPOINT")

    # Boxes

    def load(self, table: Path) -> None:
        with self._connection.cursor().copy("COPY stated FROM STDIN CSV HEADER") as copy, table.open("rb") as file:
            while block := file.read(2**20):
                copy.write(block)
        self._connection.execute(_FILL)

    def link_neighbours(self) -> None:
        """On a connection for each core, as PostgreSQL would run this query on one."""
        most, writers = constants()["NEIGHBOURS"], os.cpu_count() or 1
        reaches = [*((reach, most) for reach in _SHORT_REACHES_M), (constants()["NEIGHBOUR_REACH_M"], 0)]
        searches = "UNION ALL".join(_ENOUGH_WITHIN.format(reach=m, most=most, least=least) for m, least in reaches)

        def link(writer: int) -> None:
            with psycopg.connect(self._address) as connection:
                connection.execute(_LINK.format(searches=searches, writers=writers, writer=writer))

        with ThreadPoolExecutor(writers) as pool:
            list(pool.map(link, range(writers)))
        self._connection.execute("CREATE INDEX ON neighbour (id)")

    def neighbour_gaps(self, ids: list[str]) -> list[tuple[str, list[float]]]:
        query = "SELECT id, array_agg(gap) FROM neighbour WHERE id = ANY(%s) GROUP BY id"
        return self._connection.execute(query, [ids]).fetchall()

    def near(self, id: str, radius_m: float) -> list[tuple[str, str, float]]:
        return self._connection.execute(_NEAR, {"id": id, "radius": radius_m}, prepare=True, binary=True).fetchall()

    # Rules

    def add_rules(self, rules: Sequence[Clearance], gap_us: int, labels_of: Callable[[str], Iterable[str]]) -> None:
        """Each label that a rule names gets an index of its own. `labels_of` gives its synonyms and children."""
        if self._rules:
            return
        named = {label for rule in rules for label in (rule.subject, rule.other)} - set(MOVING_LABELS)
        self._rules, self._gap_us = rules, gap_us
        self._fixed_labels = {label: sorted(labels_of(label)) for label in named}
        for labels in self._fixed_labels.values():
            index = sql.SQL("CREATE INDEX ON fixed USING gist (shape) WHERE label = ANY({})")
            self._connection.execute(index.format(labels))
        self._connection.execute("CREATE INDEX ON fixed (label)")
        moving = [rule for rule in rules if rule.subject in MOVING_LABELS]
        self._connection.execute(sql.SQL(_FRAME).format(gap_us=gap_us, joins=self._joins(moving, "mover")))
        self.tune()

    def observe(self, time_us: int, rows: Sequence[Mapping[str, Any]]) -> None:
        columns = [[row.get(name, 0.0) for row in rows] for name in _FRAME_COLUMNS]
        call = "SELECT frame(%s, %s, %s, %b, %b, %b, %b, %b, %b, %b)"
        self._connection.execute(call, [time_us, *columns], prepare=True)

    def violations(self) -> list[tuple[str, str, str, float]]:
        return self._connection.execute(self._joins(self._rules, "mover"), prepare=True, binary=True).fetchall()

    def incidents(self, after_us: int, *, table: str = "incident") -> Incidents:
        query = sql.SQL("SELECT rule, subject, other, start_us, worst FROM {} WHERE start_us > %s")
        return {row[:4]: row[4] for row in self._connection.execute(query.format(sql.Identifier(table)), [after_us])}

    def load_tracks(self, stream: Iterable[Frame]) -> None:
        """With their footprints, under an index of time and place: all that can be done before a rule is known."""
        self._connection.execute(_SIGHTED)
        with self._connection.cursor().copy("COPY sighted FROM STDIN") as copy:
            for time_us, rows in stream:
                for row in rows:
                    copy.write_row((time_us, *(row.get(name, 0.0) for name in _FRAME_COLUMNS)))
        self._connection.execute(_TRACKS)

    def replay(self) -> None:
        """Writes the table `replayed`."""
        self._connection.execute(sql.SQL(_REPLAY).format(gap_us=self._gap_us, joins=self._joins(self._rules, "track")))

    def _joins(self, rules: Sequence[Clearance], movers: str) -> sql.Composed:
        """`movers` is the table of moving things: `mover` for now, or `track` for every time."""

        def join(rule: Clearance) -> sql.Composed:
            subjects, others = (movers if label in MOVING_LABELS else "fixed" for label in (rule.subject, rule.other))
            return sql.SQL(_JOIN).format(
                name=rule.name,
                limit=rule.limit_m,
                subjects=sql.Identifier(subjects),
                others=sql.Identifier(others),
                subject_labels=self._fixed_labels.get(rule.subject, [rule.subject]),
                other_labels=self._fixed_labels.get(rule.other, [rule.other]),
                columns=sql.SQL(", a.time_us" if subjects == "track" else ""),
                condition=sql.SQL("AND a.time_us = b.time_us" if others == "track" else ""),
            )

        return sql.SQL(" UNION ALL ").join(map(join, rules))
