"""`World`: the Python API, and the one way in for the CLI and GraphQL.

Methods import what they alone need, so that a command that reads does not wait for the code that writes.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Unpack

from graph_service import arguments, job_store
from graph_service.arguments import File, SourceLike
from graph_service.database.connection import Database
from graph_service.database.read_only import Rows
from graph_service.errors import BadInput, Unavailable, as_bad_input
from graph_service.safety.check import Check, check, check_afresh
from graph_service.scene import history, worlds
from graph_service.scene.clock import DAWN_US, FOREVER_US, Time, stated_us, to_us
from graph_service.scene.diff import SMALLEST_MOVE_M, Diff, diff
from graph_service.scene.editor import Editor
from graph_service.scene.entity import Entity
from graph_service.scene.scene import Neighbour, Scene
from graph_service.scene.unit import LengthUnit
from graph_service.scene.vocabulary import term_of
from graph_service.scene.world_record import read_world
from graph_service.telemetry.answers import observed_answer
from perception.observation import MAX_SIZE_M
from perception.quantities import parse_duration
from perception.source import Source

if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from pandas import DataFrame

    from graph_service.backup.archive import Contents
    from graph_service.language.answer import Answer, Speaker, Step, Tier
    from graph_service.language.fact_sheet import FactSheet
    from graph_service.language.plan import Plan
    from graph_service.reasoning.browsing import Page
    from graph_service.reasoning.budget import Budget
    from graph_service.reasoning.journal import StoredAnswer
    from graph_service.reports.writing import Summary
    from graph_service.safety.crossings import Crossing
    from graph_service.safety.events import Event
    from graph_service.safety.incidents import Incident
    from graph_service.safety.rules import Added, Rule
    from graph_service.safety.visits import Visit
    from graph_service.safety.zones import Member, Zone
    from graph_service.scene import live, loading
    from graph_service.scene.actions import Action
    from graph_service.scene.pages import Attempt, Measured
    from graph_service.scene.perceiving import Perceived
    from graph_service.scene.sessions import Session
    from graph_service.tasks.proposals import Proposals
    from perception.formats.reading import FormatOptions
    from perception.streams import Delivery
    from perception.vision.replies import Model


@cache
def default_database() -> Database:
    return Database()


class World:
    """One place. Reads are of its newest state, or of a past time after `.at(time)`. Safe to share between threads."""

    def __init__(self, name: str = "default", database: Database | None = None) -> None:
        self.name = name
        self._database = database
        self._at_us: int | None = None

    def __repr__(self) -> str:
        return f"World({self.name!r})"

    @property
    def database(self) -> Database:
        return self._database or default_database()

    @property
    def scene(self) -> Scene:
        return Scene(self.database, self.name, self._at_us)

    @property
    def unit(self) -> LengthUnit:
        """Of every length in it: "m", or "px" for a web page."""
        return self.scene.record().unit

    @property
    def _editor(self) -> Editor:
        from graph_service.safety.monitor import Monitor

        return Editor(self.database, Monitor())

    @staticmethod
    def all(
        database: Database | None = None, *, after: str | None = None, limit: int = 2**62
    ) -> list[worlds.WorldSummary]:
        return worlds.list_worlds(database or default_database(), after=after, limit=limit)

    def at(self, time: Time | None, timezone: str | None = None) -> World:
        then = World(self.name, self._database)
        then._at_us = None if time is None else to_us(time, timezone)
        return then

    def exists(self) -> bool:
        return read_world(self.database, self.name) is not None

    def read_cypher(self, query: str, parameters: Mapping[str, Any] | None = None, *, limit: int = 1000) -> Rows:
        """Safe for a query from anyone: it only reads, for at most 10 s. `$world` is set, and it may read any world."""
        return self.database.read_untrusted(query, {**(parameters or {}), "world": self.name}, limit=limit)

    # Space

    def near(self, id: str, radius_m: float, *, label: str | None = None) -> list[Neighbour]:
        return self.scene.near(id, radius_m, label)

    def nearest(self, id: str, k: int = 1, *, label: str | None = None) -> list[Neighbour]:
        return self.scene.nearest(id, k, label)

    def distance(self, a: str, b: str) -> float:
        return self.scene.distance(a, b)

    def count(self, label: str | None = None) -> int:
        return sum(self.counts(label).values())

    def counts(self, label: str | None = None) -> dict[str, int]:
        return self.scene.counts(label)

    def entity(self, id: str) -> Entity:
        return self.scene.entity(id)

    def entities(self, label: str | None = None) -> Iterator[Entity]:
        """Those that are present, in order of id."""
        return self.scene.entities(label)

    def export(self) -> Iterator[dict[str, Any]]:
        return (entity.as_row() for entity in self.entities())

    # Safety

    def check(self, *, afresh: bool = False) -> Check:
        """`afresh` evaluates every rule on everything, where otherwise the outcomes that each write keeps are read."""
        return check_afresh(self.scene) if afresh else check(self.scene)

    def add_rules(self, rules: Sequence[Mapping[str, Any]] | File, *, since: Time | None = None) -> Added:
        """A rule with a known name becomes its next version. New rules are run over the history from `since` on."""
        from graph_service.safety.rules import add_rules

        since_us = None if since is None else stated_us(since)
        return add_rules(
            self._editor, self.name, *arguments.document_of(rules, "rules"), since_us=since_us, is_pack=False
        )

    def add_pack(self, name: str, *, since: Time | None = None) -> Added:
        from graph_service.safety.rules import add_rules, read_pack

        since_us = None if since is None else stated_us(since)
        return add_rules(self._editor, self.name, read_pack(name), name, since_us=since_us, is_pack=True)

    def propose_rules(self, text: str = "", *, files: Sequence[File] = ()) -> Proposals:
        """Turns rules stated in words, or in PDF and text files, into YAML that fits this world. Adds nothing."""
        from graph_service.reasoning.consultation import Consultation
        from graph_service.tasks.documents import documents_of
        from graph_service.tasks.proposals import propose_rules

        documents = documents_of(text, arguments.paths_of(files))
        return propose_rules(self.scene, documents, Consultation(self.database.settings, database=self.database))

    def rules(self, *, every_version: bool = False) -> list[Rule]:
        from graph_service.safety.rules import list_rules

        return list_rules(self.scene, every_version=every_version)

    def remove_rule(self, name: str) -> None:
        from graph_service.safety.rules import remove_rule

        remove_rule(self._editor, self.name, name)

    def add_zones(self, zones: Sequence[Mapping[str, Any]] | Mapping[str, Any] | File) -> list[Zone]:
        from graph_service.safety.zone_files import parse_zones
        from graph_service.safety.zones import add_zones

        parsed = parse_zones(*arguments.document_of(zones, "zones"))
        add_zones(self._editor, self.name, parsed)
        return parsed

    def zones(self) -> list[Zone]:
        from graph_service.safety.zones import list_zones

        return list_zones(self.scene)

    def remove_zone(self, name: str) -> None:
        from graph_service.safety.zones import remove_zone

        remove_zone(self._editor, self.name, name)

    def in_zone(self, zone: str, label: str | None = None) -> list[Member]:
        from graph_service.safety.zones import members

        return members(self.scene, zone, label)

    def incidents(
        self,
        *,
        rule: str | None = None,
        entity: str | None = None,
        start: Time | None = None,
        end: Time | None = None,
        every_version: bool = False,
        partial: bool = False,
    ) -> list[Incident]:
        """Those that overlap the period, by start. By default, of the rules as they now stand.

        While the rules have yet to be run over the period, it waits a little and then raises, unless `partial`.
        """
        from graph_service.safety.incidents import list_incidents

        start_us, end_us = arguments.period_of(start, end)
        return list_incidents(
            self.scene, rule=rule, entity=entity, start_us=start_us, end_us=end_us, every_version=every_version,
            partial=partial, wait=True,
        )  # fmt: skip

    def acknowledge(self, incident: int, note: str | None = None) -> Incident:
        from graph_service.safety.incidents import acknowledge

        return acknowledge(self._editor, self.name, incident, note)

    def stop_expecting(self, source_or_id: str) -> None:
        """Says that a silent live source or tagged entity is off duty, so that it no longer makes rules unknown."""
        from graph_service.safety.silence import stop_expecting

        stop_expecting(self._editor, self.name, source_or_id)

    def events(self, after: int = 0, limit: int = 1000) -> list[Event]:
        from graph_service.safety.events import events_after

        found = events_after(self.database, self.name, after, max(limit, 0))
        if not found:
            self.scene.record()
        return found

    def last_event_number(self) -> int:
        from graph_service.safety.events import last_event_number

        return last_event_number(self.database, self.name)

    def announce_silences(self) -> None:
        """Writes an event for each source or tag that has fallen silent or come back."""
        from graph_service.safety.silence import announce_silences

        announce_silences(self._editor, self.name)

    def visits(
        self,
        zone: str,
        start: Time | None = None,
        end: Time | None = None,
        *,
        label: str | None = None,
        entity: str | None = None,
    ) -> list[Visit]:
        from graph_service.safety.visits import visits

        start_us, end_us = arguments.period_of(start, end)
        return visits(self.scene, zone, label=label, entity=entity, start_us=start_us, end_us=end_us)

    def crossings(
        self,
        line: str,
        start: Time | None = None,
        end: Time | None = None,
        *,
        label: str | None = None,
        entity: str | None = None,
    ) -> list[Crossing]:
        from graph_service.safety.crossings import crossings

        start_us, end_us = arguments.period_of(start, end)
        return crossings(self.scene, line, label=label, entity=entity, start_us=start_us, end_us=end_us)

    def report(
        self, file: File, start: Time | None = None, end: Time | None = None, *, timezone: str | None = None
    ) -> Summary:
        """Writes the near-miss report as .html or .csv: by default, of the 7 days up to the world's newest time."""
        from graph_service.reports.writing import write_report

        start_us, end_us = arguments.period_of(start, end, timezone)
        return write_report(
            Scene(self.database, self.name), Path(file), start_us, self._at_us if end_us is None else end_us, timezone
        )

    # Looking

    def plot(self, file: File, *, window: Sequence[float] | None = None) -> None:
        """Draws the plan as .png or .svg. `window` is west, south, east and north."""
        from graph_service.views.plot import write_plot

        write_plot(self.scene, Path(file), window)

    def dataframe(self, method: str = "entities", /, *arguments: Any, **options: Any) -> DataFrame:
        """What another method returns, such as `dataframe("near", "exit-1", 3)` or `dataframe("incidents")`."""
        from graph_service.views.dataframes import dataframe_of

        return dataframe_of(self, method, *arguments, **options)

    def _repr_png_(self) -> bytes | None:
        """For Jupyter. A world that does not exist yet shows as its name."""
        from graph_service.views.plot import plot

        return plot(self.scene, "png") if read_world(self.database, self.name) else None

    # Questions

    @observed_answer
    def ask(
        self,
        question: str | Plan,
        *,
        options: Sequence[str] = (),
        speaker: Speaker | None = None,
        asker: str | None = None,
        timezone: str | None = None,
        replies: Sequence[str] = (),
        budget: Budget | None = None,
        on_step: Callable[[Step], object] | None = None,
        cancelled: threading.Event | None = None,
        tier: Tier | None = None,
        agent: bool = False,
        store: bool = True,
        attachments: Sequence[File] = (),
        output_format: str | None = None,
        answer_id: str | None = None,
    ) -> Answer:
        """Where it cannot be told, the answer is None and the evidence says why. With a `tier`, it answers alone.

        Attached observations and pictures are asked about by themselves, and never enter this world. With an
        `output_format`, the answer's `text` is in it. With `agent`, the question goes straight to the code agent.
        """
        from graph_service.language.answer import Context
        from graph_service.reasoning import journal, router
        from graph_service.reasoning.consultation import Consultation
        from graph_service.tasks.brief import is_a_task

        if agent and tier not in (None, "agent"):
            raise BadInput(f"Ask the code agent or the {tier} tier, not both.")
        tier = "agent" if agent else tier
        context = Context(tuple(options), speaker, asker, timezone, tuple(replies))
        consultation = Consultation(
            self.database.settings, budget, on_step=on_step, cancelled=cancelled, database=self.database
        )
        consultation.answer_id = answer_id
        if attachments or output_format or is_a_task(question):
            from graph_service.tasks.answering import answer_task

            task = question, arguments.paths_of(attachments), output_format
            return answer_task(self._editor, self.scene, *task, context, consultation, only=tier, store=store)
        answer = router.ask(self.scene, question, context, consultation, only=tier)
        asked = question if isinstance(question, str) else question.model_dump_json()
        return journal.store(self.database, self.scene, asked, answer, consultation) if store else answer

    def answers(self, *, entity: str | None = None, before: str | None = None, limit: int = 20) -> list[StoredAnswer]:
        """Newest first. `before` is an answer's id."""
        from graph_service.reasoning.journal import list_answers

        return list_answers(self.database, self.scene, entity=entity, before=before, limit=limit)

    def answer(self, id: str) -> StoredAnswer:
        from graph_service.reasoning.journal import read_answer

        return read_answer(self.database, self.scene, id)

    def notebook(self, answer_id: str, files: Sequence[File] = ()) -> str:
        """A run of the code agent, as the text of an .ipynb file. `files` are its files, or folders of them."""
        from graph_service.reasoning.agent.notebook import notebook_of

        return notebook_of(self.answer(answer_id), arguments.paths_of(files))

    def resolve(
        self,
        description: str,
        *,
        speaker: Speaker | None = None,
        asker: str | None = None,
        timezone: str | None = None,
        replies: Sequence[str] = (),
    ) -> Answer:
        """The id of the thing described. `evidence.candidates` ranks all that may be meant."""
        from graph_service.language.answer import Context
        from graph_service.language.computing import compute

        return compute(self.scene, description, Context((), speaker, asker, timezone, tuple(replies)), describing=True)

    def fact_sheet(self, question: str = "", *, max_tokens: int = 1000) -> FactSheet:
        from graph_service.language.fact_sheet import fact_sheet

        return fact_sheet(self.scene, question, max_tokens)

    # Input

    def load(
        self,
        *files: File,
        source: SourceLike | None = None,
        timezone: str | None = None,
        complete: bool = False,
        coverage: Mapping[str, Any] | None = None,
        since: Time | None = None,
        align: bool | None = None,
        dry_run: bool = False,
        **formats: Unpack[FormatOptions],
    ) -> loading.Loaded:
        """Rows with no `world` go into this one. Nothing is written unless every row of every file is good."""
        from graph_service.safety.rooms import add_rooms
        from graph_service.scene import loading

        with as_bad_input():
            layout = arguments.source_of(source, timezone)
            since_us = None if since is None else stated_us(since, layout.timezone)
            covered = arguments.coverage_of(layout, complete, coverage)
            options = loading.LoadOptions(layout, covered, since_us, align, formats)
            return loading.load(
                None if dry_run else lambda: self._editor, self.name, [Path(each) for each in files], options, add_rooms
            )

    def perceive(
        self, *inputs: File, camera: File | Mapping[str, Any] | None = None, labels: Sequence[str] = (),
        detector: str | None = None, least_score: float | None = None, masks: bool = True,
        depth_model: str | None = None, describe: bool = True, time: Time | None = None, timezone: str | None = None,
        every: str = "0.5 s", most_frames: int | None = None, preview: File | None = None,
        only_these_files: bool = False, budget: Budget | None = None, stop: threading.Event | None = None,
        run: str | None = None,
    ) -> Perceived:  # fmt: skip
        """Images, videos, folders of them, or a stream, which runs until `stop` is set.

        `only_these_files` is for another's input: no folder, stream or file that the camera file names is opened.
        What an earlier call with the same `run` wrote is undone first.
        """
        from graph_service.scene.perceiving import PerceiveOptions, perceive

        with as_bad_input():
            options = PerceiveOptions(
                [labels] if isinstance(labels, str) else labels, detector, least_score, masks, depth_model,
                None if time is None else stated_us(time, timezone), timezone, parse_duration(every), most_frames,
                is_local=not only_these_files, preview=None if preview is None else Path(preview), run=run,
            )  # fmt: skip
        return perceive(
            self._editor, self.name, [each if isinstance(each, str) else Path(each) for each in inputs],
            camera=camera if camera is None or isinstance(camera, Mapping | list) else Path(camera),
            options=options, model=self._describer(budget) if describe else None, stop=stop,
        )  # fmt: skip

    def perceive_text(self, text: str, *, describe: bool = True) -> Perceived:
        """A layout from words, such as "A pallet is 2 m east of exit-1". With `describe`, a model may reword them."""
        from graph_service.scene.narrating import narrate

        model = self._describer(None) if describe else None
        return narrate(self.scene, text, model, lambda table: self.load(table, align=False))

    def _describer(self, budget: Budget | None) -> Model | None:
        from graph_service.reasoning.budget import Budget
        from graph_service.reasoning.consultation import Consultation

        # The clock also runs while the detector works, so only tokens and dollars bound this.
        consultation = Consultation(self.database.settings, budget or Budget(seconds=1e9), database=self.database)
        return consultation.as_function("standard", "describe the scene")

    def observe(
        self,
        rows: Sequence[Mapping[str, Any]],
        *,
        source: SourceLike | None = None,
        run: str | None = None,
        complete: bool = False,
        coverage: Mapping[str, Any] | None = None,
    ) -> live.Observed:
        """Live rows, stamped on arrival where they have no time. They are committed when this returns."""
        from graph_service.scene import live
        from perception.rows import parse_rows

        if isinstance(rows, Sequence) and len(rows) > live.MAX_LIVE_ROWS:
            raise BadInput(f"One call takes at most {live.MAX_LIVE_ROWS:,} rows. Send fewer, or load a file.")
        with as_bad_input():
            layout = arguments.source_of(source, None)
            observations = parse_rows(rows, layout)
        feed = live.Feed(
            "observe", layout.name or "observe", layout, arguments.coverage_of(layout, complete, coverage), run
        )
        return live.observe(self._editor, self.name, observations, feed)

    def follow_lines(
        self, lines: IO[bytes], *, source: SourceLike | None = None, timezone: str | None = None, run: str | None = None
    ) -> Iterator[Delivery]:
        """Writes JSON Lines as they come, and yields each delivery once it is committed."""
        from perception.streams import json_lines

        with as_bad_input():
            layout = arguments.source_of(source, timezone)
            yield from self._follow(json_lines(lines, layout), layout, "standard input", run)

    def follow_mqtt(
        self,
        url: str,
        topic: str,
        *,
        source: SourceLike | None = None,
        timezone: str | None = None,
        run: str | None = None,
    ) -> Iterator[Delivery]:
        """As `follow_lines`. The broker is told of a message only once it is committed."""
        from graph_service.scene import live
        from perception.streams import mqtt

        try:
            with as_bad_input():
                layout = arguments.source_of(source, timezone)
                deliveries = mqtt(url, topic, layout, client_id=live.subscriber_id(self._editor, self.name, topic))
                yield from self._follow(deliveries, layout, topic, run)
        except ConnectionError as error:
            raise Unavailable(str(error)) from error

    def _follow(self, deliveries: Iterable[Delivery], source: Source, name: str, run: str | None) -> Iterator[Delivery]:
        from graph_service.scene import live

        feed = live.Feed("stream", source.name or name, source, arguments.coverage_of(source, False, None), run)
        return live.follow(self._editor, self.name, deliveries, feed)

    def extend_vocabulary(self, labels: Mapping[str, Any] | File) -> None:
        worlds.extend_vocabulary(self._editor, self.name, *arguments.document_of(labels, "labels"))

    # Web pages

    def measure(self, url: str, **options: Any) -> Measured:
        """Writes a page's visible elements, in CSS pixels. The options are those of `TabOptions`."""
        with self.open_page(url, **options) as page:
            return page.measure()

    def open_page(self, url: str, **options: Any) -> AbstractContextManager[Page]:
        """In a fresh browser, to measure, click and drag. Never give it an address that a remote caller chose."""
        from graph_service.reasoning.browsing import open_page
        from perception.pages.tab import TabOptions

        return open_page(self._editor, self.name, url, TabOptions(**options))

    def attempts(self, *, limit: int = 20) -> list[Attempt]:
        """A page's clicks and drags, newest first, each with its deviation and screenshot."""
        from graph_service.scene.pages import list_attempts

        return list_attempts(self.database, self.name, max(limit, 0))

    # History

    def sessions(self, entity: str | None = None) -> list[Session]:
        from graph_service.scene.sessions import list_sessions

        return list_sessions(self.database, self.name, entity)

    def trajectory(
        self, id: str, start: Time | None = None, end: Time | None = None, *, limit: int = history.MAX_WAYPOINTS
    ) -> history.Trajectory:
        start_us = DAWN_US if start is None else to_us(start)
        end_us = to_us(end) if end is not None else FOREVER_US - 1 if self._at_us is None else self._at_us
        if start_us > end_us or not 0 < limit <= history.MAX_WAYPOINTS:
            raise BadInput(f"The start must not be after the end, and the limit is 1 to {history.MAX_WAYPOINTS:,}.")
        return history.trajectory(self.database, self.name, id, start_us, end_us, limit)

    def diff(self, start: Time, end: Time, *, smallest_move_m: float = SMALLEST_MOVE_M) -> Diff:
        return diff(self.database, self.name, to_us(start), to_us(end), smallest_move_m)

    def undo(self, session: int) -> None:
        from graph_service.scene.undo import undo

        undo(self._editor, self.name, session)

    def retain(self, duration: str | None) -> None:
        """Keeps history for that long before the world's newest time, such as "30 days"; None keeps it all."""
        from graph_service.scene import retention

        with as_bad_input():
            seconds = None if duration is None else parse_duration(duration)
        retention.set_retention(self._editor, self.name, seconds)

    def forget(self, id: str) -> None:
        from graph_service.scene import corrections

        self.at(None).scene.raise_if_misnamed(id=id, may_be_gone=True)
        job_store.erase(self.database.settings, self.name, mentioning=id)
        corrections.forget(self._editor, self.name, id)

    def delete(self) -> None:
        """Its jobs are stopped and erased first, since one of them could make it again."""
        self.database.require_world(self.name)
        job_store.erase(self.database.settings, self.name)
        worlds.delete_world(self._editor, self.name)

    def backup(self, file: File) -> Contents:
        """Writers to this world wait until it is done."""
        from graph_service.backup.saving import back_up

        return back_up(self.database, self.name, Path(file))

    def restore(self, file: File) -> Contents:
        """Makes this world, which must not exist, from a backup of a world of any name."""
        from graph_service.backup.restoring import restore

        return restore(self._editor, Path(file), self.name)

    # Corrections

    def relabel(self, id: str, label: str) -> None:
        from graph_service.scene import corrections

        corrections.relabel(self._editor, self.name, id, arguments.name_of(label, "label"))

    def merge(self, kept: str, other: str) -> None:
        from graph_service.scene import corrections

        corrections.merge(self._editor, self.name, kept, other)

    def split(
        self,
        id: str,
        *,
        session: int | None = None,
        track: str | None = None,
        since: Time | None = None,
        new_id: str | None = None,
    ) -> str:
        from graph_service.scene import corrections

        since_us = None if since is None else to_us(since)
        chosen = None if new_id is None else arguments.name_of(new_id, "id")
        return corrections.split(self._editor, self.name, id, chosen, session=session, track=track, since_us=since_us)

    def bind_tag(
        self,
        tag: str,
        entity: str,
        *,
        label: str | None = None,
        size: Sequence[float] | None = None,
        offset: Sequence[float] = (0, 0, 0),
    ) -> None:
        from graph_service.scene import corrections

        body = None if size is None else arguments.vector_of(size, "size", least=0)
        corrections.bind_tag(
            self._editor, self.name, arguments.name_of(tag, "tag"), arguments.name_of(entity, "id"),
            label and arguments.name_of(label, "label"), body, arguments.vector_of(offset, "offset", least=-MAX_SIZE_M),
        )  # fmt: skip

    def unbind_tag(self, tag: str) -> None:
        from graph_service.scene import corrections

        corrections.unbind_tag(self._editor, self.name, tag)

    # Actions

    def pick(self, id: str, *, by: str | None = None, time: Time | None = None) -> Action:
        from graph_service.scene.actions import act

        return act(self._editor, self.name, "pick", id, None, by, stated_us(time))

    def place(
        self,
        id: str,
        x: float,
        y: float,
        z: float | None = None,
        *,
        yaw_deg: float | None = None,
        by: str | None = None,
        time: Time | None = None,
    ) -> Action:
        from graph_service.scene.actions import Destination, act

        return act(self._editor, self.name, "place", id, Destination(x, y, z, yaw_deg), by, stated_us(time))

    def move(
        self,
        id: str,
        x: float,
        y: float,
        z: float | None = None,
        *,
        yaw_deg: float | None = None,
        by: str | None = None,
        time: Time | None = None,
    ) -> Action:
        from graph_service.scene.actions import Destination, act

        return act(self._editor, self.name, "move", id, Destination(x, y, z, yaw_deg), by, stated_us(time))

    def actions(
        self, *, entity: str | None = None, label: str | None = None, by: str | None = None, limit: int = 100
    ) -> list[Action]:
        """Newest first, so `actions(label="mug", by="me", limit=1)` is the mug I used last."""
        from graph_service.scene.actions import list_actions

        term = None if label is None else term_of(label)
        return list_actions(
            self.database, self.name, entity_id=entity, term=term, by=by, until_us=self._at_us, limit=max(limit, 0)
        )
