"""Installs a program from conda-forge into the cache, for a machine that lacks it."""

import shutil
from pathlib import Path

from graph_service.database.embedded.locks import exclusively
from graph_service.errors import Unavailable
from graph_service.progress import announce


def prefix_if_installed(cache: Path, name: str, version: str) -> Path | None:
    prefix = cache / "conda-forge" / f"{name}-{version}"
    return prefix if (prefix / ".installed").exists() else None


def installed_package(cache: Path, name: str, version: str) -> Path:
    """The prefix that holds the package."""
    folder = cache / "conda-forge"
    prefix = folder / f"{name}-{version}"
    # A prefix has its own path written into its files, so it cannot be drafted elsewhere and renamed.
    whole = prefix / ".installed"
    folder.mkdir(parents=True, exist_ok=True)
    with exclusively(folder / "install.lock", f"fetching {name}"):
        if not whole.exists():
            announce(f"Fetching {name} {version} from conda-forge, once, into {prefix}...")
            shutil.rmtree(prefix, ignore_errors=True)
            _install(name, version, prefix, downloads=folder / "downloads")
            whole.touch()
    return prefix


def _install(name: str, version: str, prefix: Path, downloads: Path) -> None:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    import rattler

    async def solve_and_install() -> None:
        records = await rattler.solve(
            ["conda-forge"],
            [f"{name} {version}.*"],
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        # Maven's package would bring a second JDK.
        wanted = [record for record in records if name != "maven" or record.name.normalized == "maven"]
        await rattler.install(wanted, prefix, cache_dir=downloads / "packages")

    try:
        # In a thread of its own, because a notebook's thread already runs an event loop.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, solve_and_install()).result()
    except Exception as error:  # rattler's errors share no narrower base
        raise Unavailable(
            f"Could not fetch {name} from conda-forge: {error}\n"
            "Check the network and try again, or install a JDK (17 or later) and Maven yourself."
        ) from error
