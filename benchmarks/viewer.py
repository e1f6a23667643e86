"""How soon the viewer draws, from asking for its page: a room, a large site, and a part of that site.

python -m benchmarks.viewer [BOXES]    needs Chromium on PATH
"""

import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.harness import milliseconds, own_database, serving, show
from benchmarks.site_data import load_site, write_site
from graph_service import World

ROOM_BOXES = 40
VISITS = 5
DRAWN = '.picture[data-drawn]:not([data-drawn="nothing"])'
BOXES_DRAWN = f'{DRAWN}:not([data-drawn="crowding"])'


def main(boxes: int) -> None:
    with own_database() as database, tempfile.TemporaryDirectory() as folder:
        room, site = World("viewer-room", database), load_site(database, boxes)
        write_site(Path(folder) / "room.csv", ROOM_BOXES)
        room.load(Path(folder) / "room.csv")
        with serving(database) as (url, _), sync_playwright() as playwright:
            flags = ["--enable-unsafe-swiftshader"]
            chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
            for what, world, limit_s in ((f"A room of {ROOM_BOXES} boxes", room, 1), (f"{boxes:,} boxes", site, 3)):
                first, *later = (visit(chromium, f"{url}?world={world.name}") for _ in range(1 + VISITS))
                figure = f"{statistics.median(later):.2f} s (the very first: {first:.2f} s)"
                show(f"{what}: first picture, to be within {limit_s} s", figure)
            zoom_in(chromium.new_page(), f"{url}?world={site.name}")


def visit(chromium: Browser, url: str) -> float:
    """Seconds until the frame that holds the picture is done, with nothing in the browser's cache."""
    with chromium.new_context() as context:
        page = context.new_page()
        page.goto(url, wait_until="commit")
        painted(page, DRAWN)
        return page.evaluate("performance.now()") / 1000


def zoom_in(page: Page, url: str) -> None:
    page.goto(url)
    painted(page, DRAWN)
    scale_m = float(page.locator(".scale").inner_text().split()[0].replace(",", ""))
    page.mouse.move(450, 350)
    # A turn of the wheel of 350 halves the scale bar's length, which is brought to about 5 m.
    took_ms = milliseconds(lambda: (page.mouse.wheel(0, -350 * int(scale_m / 5).bit_length()), painted(page)))
    drawn = int(page.locator(".picture").get_attribute("data-drawn"))
    largest = page.evaluate("""Math.max(...performance.getEntriesByType("resource")
        .filter(each => each.name.endsWith("/graphql")).map(each => each.decodedBodySize))""")
    show(f"Zooming in until {drawn:,} boxes are fetched and drawn", f"{took_ms / 1000:.2f} s")
    show("The largest reply", f"{largest / 1000:.0f} kB")


def painted(page: Page, selector: str = BOXES_DRAWN) -> None:
    page.wait_for_function("selector => document.querySelector(selector)", arg=selector)
    page.evaluate("new Promise(requestAnimationFrame)")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
