"""The arguments that make bubblewrap show a view, and nothing else."""

from collections.abc import Iterator
from pathlib import Path

from graph_service.sandbox.view import TEMPORARY, View

OWN_PROCESSES = 2


def options(view: View) -> list[str]:
    shown = _outermost({path.resolve() for path in view.readable})
    links = {link for path in view.readable for link in _links_on_the_way(path)}
    words: list[str | Path] = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL", "--hostname", "sandbox"]
    words += ["--proc", "/proc", "--dev", "/dev", "--bind", view.writable / TEMPORARY, "/dev/shm"]
    for device in view.gpu_devices:
        words += ["--dev-bind", device, device]
    # Parents first, so that the folder may lie in an input, or an input in the folder.
    for path in sorted([*shown, view.writable]):
        words += ["--bind" if path == view.writable else "--ro-bind", path, path]
    for link in sorted(links):
        if not any(link.is_relative_to(path) for path in [*shown, view.writable]):
            words += ["--symlink", link.readlink(), link]
    # CUDA names its threads by writing to /proc.
    for mount in ("/", "/dev") if view.gpu_devices else ("/", "/dev", "/proc"):
        words += ["--remount-ro", mount]
    return [*map(str, words), "--chdir", str(view.writable)]


def _outermost(paths: set[Path]) -> list[Path]:
    return [path for path in paths if paths.isdisjoint(path.parents)]


def _links_on_the_way(path: Path) -> Iterator[Path]:
    """Such as /lib, or a virtual environment's python."""
    for step in (path, *path.parents):
        if step.is_symlink():
            link = step.parent.resolve() / step.name
            yield link
            yield from _links_on_the_way(link.parent / link.readlink())
