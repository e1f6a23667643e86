"""Expanding archives, within limits. Only plain files come out, and only below the folder given."""

import bz2
import gzip
import lzma
import re
import shutil
import tarfile
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from mle.errors import BadTask

ARCHIVE_ENDING = re.compile(r"\.(zip|7z|tar|tgz|(tar\.)?(gz|bz2|xz))$", re.IGNORECASE)
_SINGLE_FILES: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, OSError, RuntimeError)


@dataclass(frozen=True)
class Limits:
    """For all the archives of one task together."""

    bytes: int = 50 * 2**30
    files: int = 2_000_000
    depth: int = 3  # archives inside archives


def is_skipped(name: str) -> bool:
    """The answers, and what operating systems leave behind."""
    return name.lower() in ("private", "__macosx", "thumbs.db") or name.startswith(".")


class Expander:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._bytes = self._files = 0

    def expand(self, archive: Path, into: Path) -> None:
        into.mkdir(parents=True, exist_ok=True)
        with archive.open("rb") as file:
            start = file.read(4)
        try:
            if start == b"7z\xbc\xaf":
                self._expand_7z(archive, into)
            elif start.startswith(b"PK"):
                self._expand_zip(archive, into)
            elif tarfile.is_tarfile(archive):
                self._expand_tar(archive, into)
            elif opener := _SINGLE_FILES.get(archive.suffix.lower()):
                with opener(archive) as source, (into / archive.stem).open("wb") as target:
                    while block := source.read(2**20):
                        self._admit(archive, into, len(block), files=0)
                        target.write(block)
            else:
                raise BadTask(f"{archive.name}: is not a folder, or a zip, tar or 7z archive.")
        except _DAMAGE as error:
            raise _unreadable(archive, error) from error

    def _expand_zip(self, archive: Path, into: Path) -> None:
        with zipfile.ZipFile(archive) as opened:
            members = [item for item in opened.infolist() if not item.is_dir() and _wanted(archive, item.filename)]
            self._admit(archive, into, sum(item.file_size for item in members), files=len(members))
            for item in members:
                _write(opened.open(item), into, item.filename)

    def _expand_tar(self, archive: Path, into: Path) -> None:
        with tarfile.open(archive) as opened:
            for item in opened:
                # What is skipped must still be decompressed to get past it, so it counts too.
                self._admit(archive, into, item.size, files=1)
                if item.isfile() and _wanted(archive, item.name) and (source := opened.extractfile(item)):
                    _write(source, into, item.name)

    def _expand_7z(self, archive: Path, into: Path) -> None:
        import py7zr

        try:
            with py7zr.SevenZipFile(archive) as opened:
                members = [item for item in opened.list() if item.is_file and _wanted(archive, item.filename)]
                self._admit(archive, into, sum(item.uncompressed for item in members), files=len(members))
                opened.extract(into, targets=[item.filename for item in members])
        except (py7zr.exceptions.ArchiveError, py7zr.exceptions.PasswordRequired) as error:
            raise _unreadable(archive, error) from error

    def _admit(self, archive: Path, into: Path, size: int, *, files: int) -> None:
        self._bytes += size
        self._files += files
        if self._bytes > self.limits.bytes or self._files > self.limits.files:
            raise BadTask(
                f"{archive.name}: expands past the limit of {self.limits.bytes:,} bytes or "
                f"{self.limits.files:,} files. Expand it yourself, and pass the folder."
            )
        if size > shutil.disk_usage(into).free:
            raise BadTask(f"{archive.name}: needs {size:,} bytes, more than is free on the disk. Make room.")


def _parts(name: str) -> tuple[str, ...]:
    return PurePosixPath(name.replace("\\", "/")).parts


def _wanted(archive: Path, name: str) -> bool:
    parts = _parts(name)
    if not parts or parts[0].startswith("/") or ".." in parts:
        raise BadTask(f'{archive.name}: "{name}" would land outside the archive\'s folder. Pack it again without.')
    return not any(map(is_skipped, parts))


def _write(source: IO[bytes], into: Path, name: str) -> None:
    path = into.joinpath(*_parts(name))
    path.parent.mkdir(parents=True, exist_ok=True)
    with source, path.open("wb") as target:
        shutil.copyfileobj(source, target)


def _unreadable(archive: Path, error: Exception) -> BadTask:
    return BadTask(f"{archive.name}: cannot be expanded ({error}). Fetch it again, or expand it yourself.")
