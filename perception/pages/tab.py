"""One page in a fresh Chromium, which stays on the sites that the user chose."""

import asyncio
import os
import shutil
import threading
import time
from collections.abc import Coroutine, Sequence
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

from playwright.async_api import Browser, Error, Playwright, Request, Route, async_playwright

from perception.errors import UnreadableInput
from perception.pages.elements import Point, Snapshot
from perception.pages.sites import Sites, address_of, shown
from perception.pages.surveyor import Surveyor

T = TypeVar("T")

_CHROMIUMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
_LARGEST_VIEWPORT = 8192
_LONGEST_SETTLING_S = 3.0
_STILL_FOR_S = 0.1
_DRAG_STEPS = 8
_TRIES_WHILE_NAVIGATING = 3
_LAYOUT = """async () => {
  await new Promise(drawn => { requestAnimationFrame(drawn); setTimeout(drawn, 100) });
  let sum = 0;
  for (const node of document.querySelectorAll("*")) {
    const box = node.getBoundingClientRect();
    const spins = node.getAnimations().some(each => each.effect.getTiming().iterations === Infinity);
    if (!spins) sum += 1 + box.left + 3 * box.top + 5 * box.width + 7 * box.height;
  }
  return document.readyState === "loading" ? Math.random() : sum;
}"""


class BrowserFailed(Exception):
    """Chromium is missing, or the page did not answer. The same call may succeed later."""


@dataclass(frozen=True)
class TabOptions:
    viewport: tuple[int, int] = (1280, 720)
    scroll: Point | None = None
    wait_for: str | None = None
    """A selector of something that shows once the page is ready."""
    within: str | None = None
    """A CSS selector. Only what it matches, and what that holds, is measured."""
    allow: Sequence[str] = ()
    """Further sites that the tab may go to."""
    timeout_s: float = 30.0
    """For loading, and for each measurement or action."""


def find_chromium(stated: str | None) -> str:
    found = next(filter(None, map(shutil.which, [stated] if stated else _CHROMIUMS)), None)
    if found is None:
        raise BrowserFailed(
            f"{stated or 'Chromium'} was not found. Install it (apt install chromium), "
            "or set GROUNDGRAPH_CHROMIUM to the path of Chromium or Chrome."
        )
    return found


class Tab:
    """Playwright runs on a thread of its own, so that every call has a time limit, and a notebook can use it."""

    def __init__(self, url: str, options: TabOptions, chromium: str | None = None) -> None:
        if not all(100 <= side <= _LARGEST_VIEWPORT for side in options.viewport) or not 0 < options.timeout_s <= 3600:
            raise UnreadableInput(f"A viewport's sides are 100 to {_LARGEST_VIEWPORT} px, and a timeout up to 3600 s.")
        self._url, self._options = address_of(url), options
        self._sites = Sites([self._url, *options.allow])
        self._chromium = find_chromium(chromium)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._opened = AsyncExitStack()
        self._pending: set[Request] = set()
        self._refused: list[str] = []
        self._warnings: list[str] = []

    def __enter__(self) -> Self:
        self._thread.start()
        try:
            self._run(self._launch(), "start Chromium", max(60, self._options.timeout_s))
            self._run(self._load(), "be loaded", self._options.timeout_s + _LONGEST_SETTLING_S)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(BrowserFailed):
            self._run(self._opened.aclose(), "close", 60)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def measure(self) -> Snapshot:
        """Once the page has stopped changing."""
        snapshot = self._run(self._measure(), "be measured", self._options.timeout_s + _LONGEST_SETTLING_S)
        warnings, self._warnings = [*self._warnings, *snapshot.warnings], []
        return replace(snapshot, warnings=list(dict.fromkeys(warnings)))

    def refused(self) -> list[str]:
        """Where the page has tried to go, and was not let, since this was last asked."""
        refused, self._refused = self._refused, []
        return list(dict.fromkeys(refused))

    def scroll_to(self, x: float, y: float) -> None:
        self._run(self._scroll_to(x, y), "be scrolled")

    def reveal(self, element_id: str) -> None:
        self._run(self._surveyor.reveal(element_id), "be scrolled")

    def point_at(self, point: Point, *, holding: bool = False) -> None:
        """`point` is in the viewport."""
        self._run(self._page.mouse.move(*point, steps=_DRAG_STEPS if holding else 1), "take the pointer")

    def press(self) -> None:
        self._run(self._page.mouse.down(), "take a press")

    def release(self) -> None:
        self._run(self._page.mouse.up(), "take a click")

    def screenshot(self) -> bytes:
        """The viewport, as JPEG."""
        return self._run(self._page.screenshot(type="jpeg", quality=70, caret="initial"), "be photographed")

    def _run(self, work: Coroutine[Any, Any, T], what: str, timeout_s: float | None = None) -> T:
        if self._loop.is_closed():
            work.close()
            raise UnreadableInput("The page has been closed. Use it inside its `with` block.")
        limit_s = timeout_s or self._options.timeout_s
        try:
            return asyncio.run_coroutine_threadsafe(asyncio.wait_for(work, limit_s), self._loop).result()
        except TimeoutError:
            raise BrowserFailed(f"{shown(self._url)} could not {what} in time. Try a longer --timeout.") from None
        except Error as error:
            fault = error.message.splitlines()[0].partition(": ")[2].partition(" at ")[0]
            if "selector" in fault:
                raise UnreadableInput(f"A selector is not valid: {fault}") from None
            raise BrowserFailed(f"{shown(self._url)} could not {what}: {fault}") from None

    async def _launch(self) -> None:
        browser = await self._browser(await self._opened.enter_async_context(async_playwright()))
        self._opened.push_async_callback(browser.close)
        width, height = self._options.viewport
        context = await browser.new_context(
            viewport={"width": width, "height": height}, accept_downloads=False, service_workers="block"
        )
        context.set_default_timeout(0)
        page = self._page = await context.new_page()
        self._surveyor = Surveyor(page, self._options.within)
        page.on("request", lambda request: self._pending.add(request))
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", lambda request: self._pending.discard(request))
        context.on("page", lambda window: window.close())
        await context.route("**/*", self._refuse_other_windows)
        # Playwright's routes do not see redirects, and Chromium's own interception does.
        self._devtools = await context.new_cdp_session(page)
        self._main_frame = (await self._devtools.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._devtools.on("Page.windowOpen", lambda window: self._refused.append(shown(window["url"])))
        await self._devtools.send("Page.enable")
        self._devtools.on("Fetch.requestPaused", self._refuse_other_sites)
        await self._devtools.send("Fetch.enable", {"patterns": [{"resourceType": "Document"}]})

    async def _browser(self, playwright: Playwright) -> Browser:
        # Chromium's sandbox cannot start as root, nor in most containers.
        if os.name != "posix" or os.geteuid() != 0:
            with suppress(Error):
                return await playwright.chromium.launch(executable_path=self._chromium, chromium_sandbox=True)
        self._warnings.append("Chromium cannot use its sandbox here, so open only pages that you trust.")
        return await playwright.chromium.launch(executable_path=self._chromium)

    async def _refuse_other_windows(self, route: Route) -> None:
        try:
            is_ours = route.request.frame.page == self._page
        except Error:
            is_ours = False  # a new window's first request comes before its frame
        if not is_ours:
            self._refused.append(shown(route.request.url))
        with suppress(Error):
            await (route.continue_() if is_ours else route.abort("aborted"))

    async def _refuse_other_sites(self, paused: dict[str, Any]) -> None:
        request, url = {"requestId": paused["requestId"]}, paused["request"]["url"]
        with suppress(Error):
            if paused["frameId"] != self._main_frame or self._sites.allow(url):
                await self._devtools.send("Fetch.continueRequest", request)
            else:
                self._refused.append(shown(url))
                await self._devtools.send("Fetch.failRequest", request | {"errorReason": "Aborted"})

    async def _load(self) -> None:
        try:
            response = await self._page.goto(self._url, wait_until="domcontentloaded")
        except Error:
            if not self._refused:
                raise
            raise UnreadableInput(
                f"{shown(self._url)} leads to another site, {self._refused[0]}, which was not opened. "
                "Give that address, or pass --allow with it."
            ) from None
        if response and response.status >= 400:
            raise BrowserFailed(f"{shown(self._url)} answered with HTTP {response.status}. Check the address.")
        if self._options.wait_for:
            await self._page.locator(self._options.wait_for).first.wait_for()
        await self._settle(3 * _STILL_FOR_S)
        if self._options.scroll:
            await self._scroll_to(*self._options.scroll)

    async def _scroll_to(self, x: float, y: float) -> None:
        await self._page.evaluate("([left, top]) => scrollTo({left, top, behavior: 'instant'})", [x, y])

    async def _measure(self) -> Snapshot:
        for _ in range(_TRIES_WHILE_NAVIGATING - 1):
            with suppress(Error):
                return await self._settled_snapshot()
        return await self._settled_snapshot()

    async def _settled_snapshot(self) -> Snapshot:
        if not await self._settle(_STILL_FOR_S):
            self._warnings.append("The page was still loading or moving when it was measured. --wait-for may help.")
        return await self._surveyor.snapshot()

    async def _settle(self, still_for_s: float) -> bool:
        started = changed = time.monotonic()
        layout = None
        while time.monotonic() - started < _LONGEST_SETTLING_S or self._is_navigating():
            before, layout = layout, None
            with suppress(Error):  # it is between two documents
                layout = await self._page.evaluate(_LAYOUT)
            is_waiting = any(request.resource_type not in ("eventsource", "media") for request in self._pending)
            if layout is None or layout != before or is_waiting:
                changed = time.monotonic()
            elif time.monotonic() - changed >= still_for_s:
                return True
            await asyncio.sleep(_STILL_FOR_S / 3)
        # A request that never ends, such as a long poll, is not waited for a second time.
        self._pending.clear()
        return False

    def _is_navigating(self) -> bool:
        return any(each.is_navigation_request() and each.frame == self._page.main_frame for each in self._pending)
