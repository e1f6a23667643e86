"""A world's plan as a PNG or SVG, in the viewer's colours."""

import warnings
from collections import Counter
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import shapely
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from shapely.geometry import shape as shape_of
from shapely.geometry.base import BaseGeometry
from shapely.plotting import patch_from_polygon, plot_line

from graph_service.errors import BadInput
from graph_service.safety.zones import list_zones
from graph_service.scene.clock import optional_datetime
from graph_service.scene.footprint import footprint
from graph_service.scene.scene import Scene
from graph_service.views.hazards import Marks, marks_of
from graph_service.views.looks import Look, looks_of
from graph_service.views.window import Window, boxes_in, crowding_in
from perception.wording import counted, figure

_MOST_BOXES = 20_000
_MOST_MARKS = 25
_MOST_IN_KEY = 16
_MOST_NAMED_ZONES = 40
_LONGEST_TEXT = 40
_WIDTH_IN = 11
_INK, _MUTED, _ZONE, _VIOLATED, _UNKNOWN = "#17212e", "#5b6778", "#2b749c", "#dc2626", "#b45309"
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a label with dollar signs is text
    "text.usetex": False,
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.edgecolor": "#d5dce5",
    **dict.fromkeys(("xtick.color", "ytick.color", "axes.labelcolor"), _MUTED),
}


def write_plot(scene: Scene, path: Path, window: Sequence[float] | None) -> None:
    form = path.suffix.lower().removeprefix(".")
    if form not in ("png", "svg") or not path.parent.is_dir():
        raise BadInput(f"{path}: name a .png or .svg file in a folder that exists.")
    path.write_bytes(plot(scene, form, Window(*window).checked() if window else None))


def plot(scene: Scene, form: str, window: Window | None = None) -> bytes:
    record, boxes = scene.record(), boxes_in(scene, window or Window(), _MOST_BOXES)
    outlines = {row[0]: footprint(row[2:5], row[5:8], row[8:]) for row in boxes or ()}
    marks = marks_of(scene, outlines, _MOST_MARKS)
    with rc_context(_STYLE), warnings.catch_warnings():
        # The library warns of every letter that its font lacks.
        warnings.filterwarnings("ignore", "Glyph")
        sheet = Figure(layout="constrained")
        axes = sheet.add_subplot(aspect="equal", xlabel=f"x ({record.unit})", ylabel=f"y ({record.unit})")
        _draw_zones(axes, scene)
        if boxes is None:
            _draw_crowding(axes, scene, window or Window())
        else:
            _draw_things(axes, boxes, outlines, looks_of((row[1] for row in boxes), record.vocabulary))
        drawn = _draw_marks(axes, marks, outlines, record.unit)
        axes.autoscale_view()
        if window:
            axes.set(xlim=(window.west, window.east), ylim=(window.south, window.north))
        axes.yaxis.set_inverted(record.unit == "px")
        time = optional_datetime(record.clock_us if scene.at_us is None else scene.at_us)
        things = (
            "too many things to draw: roughly where they are now" if boxes is None else counted(len(boxes), "thing")
        )
        facts = [f"{time:%d %b %Y %H:%M:%S} UTC" if time else "", things, _verdict(marks)]
        if undrawn := marks.violations + marks.unknown - drawn:
            facts.append(f"{counted(undrawn, 'finding')} not marked here")
        axes.set_title(_short(scene.world), loc="left", size=14, weight="bold", color=_INK, pad=24)
        axes.annotate(
            " · ".join(filter(None, facts)), (0, 1), (0, 8), "axes fraction", "offset points", color=_MUTED
        )  # fmt: skip
        sheet.set_size_inches(_WIDTH_IN, min(max(axes.get_data_ratio() * 9, 3), 9) + 1)
        picture = BytesIO()
        sheet.savefig(picture, format=form, dpi=130, facecolor="white", bbox_inches="tight")
    return picture.getvalue()


def _draw_zones(axes: Axes, scene: Scene) -> None:
    zones = list_zones(scene)
    for zone in zones:
        outline: Any = shape_of(zone.geometry)
        if zone.is_line:
            plot_line(outline, axes, add_points=False, color=_ZONE, linestyle="--")
        else:
            axes.add_patch(patch_from_polygon(outline, facecolor="#eef7fc", edgecolor="#7db9da", linestyle="--"))
        if len(zones) <= _MOST_NAMED_ZONES:
            middle = outline.representative_point()
            axes.annotate(_short(zone.name), (middle.x, middle.y), color=_ZONE, size=8, ha="center", zorder=4)


def _draw_things(axes: Axes, boxes: list[list[Any]], outlines: dict[str, BaseGeometry], looks: dict[str, Look]) -> None:
    shapes, colours = [], []
    for id_, label, *_ in sorted(boxes, key=lambda row: -outlines[row[0]].area):
        if outlines[id_].length:
            shapes.append(shapely.get_coordinates(outlines[id_]))
            is_backdrop = looks[label].kind == "structure" and outlines[id_].area > outlines[id_].length / 4
            colours.append((looks[label].colour, 0.18 if is_backdrop else 0.85))
    axes.add_collection(PolyCollection(shapes, facecolors=colours, edgecolors="#17212e66", linewidths=0.4))
    if points := [row for row in boxes if not outlines[row[0]].length]:
        _, labels, xs, ys, *_ = zip(*points, strict=True)
        axes.scatter(xs, ys, 34, [looks[label].colour for label in labels], edgecolors="white", lw=0.6, zorder=3)
    counts = Counter(row[1] for row in boxes)
    if commonest := counts.most_common(_MOST_IN_KEY):
        swatches = [Patch(color=looks[label].colour) for label, _ in commonest]
        names = [f"{_short(label)} ({count:,})" for label, count in commonest]
        if unlisted := len(counts) - len(commonest):
            swatches.append(Patch(color="none"))
            names.append(f"and {counted(unlisted, 'more label')}")
        axes.legend(swatches, names, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False, handlelength=1)


def _draw_crowding(axes: Axes, scene: Scene, window: Window) -> None:
    crowding = crowding_in(scene, window)
    for west, south, fullness in crowding.tiles:
        axes.add_patch(Rectangle((west, south), crowding.side, crowding.side, fc=("#8ea7c4", fullness), ec="white"))


def _draw_marks(axes: Axes, marks: Marks, outlines: dict[str, BaseGeometry], unit: str) -> int:
    """Returns how many were drawn."""
    named: Counter[str] = Counter()
    for mark in marks.shown:
        if not mark.ids or mark.ids[0] not in outlines:
            continue
        colour, dashes, sign = (_VIOLATED, "-", "!") if mark.violated else (_UNKNOWN, ":", "?")
        centre = outlines[mark.ids[0]].centroid
        axes.scatter(centre.x, centre.y, 220, "none", edgecolors=colour, linewidths=1.5, linestyles=dashes, zorder=5)
        if len(mark.ids) == 2 and mark.ids[1] in outlines:
            gap = shapely.shortest_line(*(outlines[id_] for id_ in mark.ids))
            axes.plot(*shapely.get_coordinates(gap).T, color=colour, linestyle=dashes, zorder=5)
        text = f"{sign} {_short(mark.ids[0])}: {_short(mark.rule)}" + (
            "" if mark.gap is None else f", {figure(mark.gap)} {unit}"
        )
        axes.annotate(
            text, (centre.x, centre.y), (-6, 14 + 15 * named[mark.ids[0]]), textcoords="offset points", zorder=6,
            color=colour, size=8, bbox={"boxstyle": "round", "fc": "white", "ec": colour, "ls": dashes, "lw": 0.8},
        )  # fmt: skip
        named[mark.ids[0]] += 1
    return named.total()


def _verdict(marks: Marks) -> str:
    if not marks.rules:
        return "no rules"
    return f"{counted(marks.violations, 'violation')} and {marks.unknown:,} unknown, of {counted(marks.rules, 'rule')}"


def _short(text: str) -> str:
    """XML cannot hold control characters."""
    plain = "".join(character if character.isprintable() else " " for character in text)
    return plain if len(plain) <= _LONGEST_TEXT else plain[: _LONGEST_TEXT - 1] + "…"
