"""What the sandbox and the kernel cost, and whether the agent's tools measure one distance alike from several views."""

import tempfile
from functools import partial
from pathlib import Path
from typing import get_args

from benchmarks.harness import SHARED_DATA, milliseconds, percentiles, show
from graph_service import Settings
from graph_service.errors import Unavailable
from graph_service.language.answer import Context
from graph_service.reasoning.agent.kernel import Kernel
from graph_service.reasoning.agent.setting import Setting, Workbench
from graph_service.sandbox.limits import Isolation
from graph_service.sandbox.running import run
from graph_service.scene.scene import Scene

KITCHEN = SHARED_DATA / "images" / "seven_scenes"

# Two chairs are outlined in the first frame. Each later frame measures the same surfaces with its own depth.
ACROSS_VIEWS = """
boxes = sorted(each["box"] for each in tools.detect(0, "chair"))
cloud = tools.points(0)
chairs = [cloud[tools.segment(0, box) & np.isfinite(cloud[..., 0])] for box in (boxes[0], boxes[-1])]
spots = [points[np.argmin(np.linalg.norm(points - np.median(points, axis=0), axis=1))] for points in chairs]
lengths = []
for index in range(len(InputImages)):
    pixels, depths = tools.project(index, np.array(spots))
    if ((pixels >= 3) & (pixels < (637, 477))).all():
        cloud = tools.points(index)
        patches = [cloud[y - 3 : y + 4, x - 3 : x + 4].reshape(-1, 3) for x, y in pixels.astype(int)]
        if all(np.isfinite(patch).any() for patch in patches):
            a, b = (np.nanmedian(patch, axis=0) for patch in patches)
            lengths.append(np.linalg.norm(a - b))
off = np.median(np.abs(np.array(lengths[1:]) - lengths[0]))
print(f"{lengths[0]:.3f} m; {len(lengths) - 1} other views differ by a median of {off * 100:.1f} cm")
"""


def main() -> None:
    for isolation in get_args(Isolation):
        try:
            costs(isolation)
        except Unavailable as error:
            show(isolation, f"not available: {error}")
    if KITCHEN.is_dir():
        across_views()


def costs(isolation: Isolation) -> None:
    def report(what: str, times_ms: list[float]) -> None:
        show(f"{isolation}: {what}", "p50 {:.1f} ms, p99 {:.1f} ms".format(*percentiles(times_ms)))

    def started() -> Kernel:
        kernel = Kernel(lambda *_: 1, {}, isolation=isolation)
        assert kernel.run("np.ones(3).sum().item()").output == "3.0\n"
        return kernel

    kernels: list[Kernel] = []
    report(
        "kernel start, to the first cell's result", [milliseconds(lambda: kernels.append(started())) for _ in range(10)]
    )
    for kernel in kernels[1:]:
        kernel.close()
    with kernels[0] as kernel:
        for what, code in (
            ("a cell that sets and prints", "x = 1; print(x)"),
            ("a cell with a tool call", "tools.one()"),
        ):
            report(what, [milliseconds(partial(kernel.run, code)) for _ in range(500)])
    with tempfile.TemporaryDirectory() as folder:
        nothing = partial(run, ["true"], folder=Path(folder), isolation=isolation)
        report("a command that does nothing", [milliseconds(nothing) for _ in range(20)])


def across_views() -> None:
    def no_world() -> Scene:
        raise Unavailable("There is no world.")

    files = sorted(each for each in KITCHEN.iterdir() if each.suffix in (".jpg", ".png", ".txt"))
    setting = Setting(question="", context=Context(), world="", as_of=None, vocabulary="{}", documents={}, files=[])
    bench = Workbench(setting, files, no_world, Settings.from_environment(), lambda step: None)
    with Kernel(bench.toolbox, bench.metadata) as kernel:
        result = kernel.run(ACROSS_VIEWS)
    show("between two chairs of 7-Scenes' kitchen", result.error or result.output.strip())


if __name__ == "__main__":
    main()
