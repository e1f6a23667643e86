"""The public files of a competition. Nothing in a folder named `private` is ever opened."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from mle.errors import BadTask
from mle.task.archives import ARCHIVE_ENDING, Expander, Limits, is_skipped

TABLE_ENDINGS = (".csv", ".tsv", ".json", ".jsonl", ".parquet", ".feather", ".xlsx")
_DESCRIPTION = re.compile(r"(description|overview|evaluation|readme|task|instructions?)\.(md|txt|rst|html)$", re.I)
_MOST_TABLES_IN_A_FOLDER = 50  # more are one file for each row, like images
_LONGEST_DESCRIPTION = 200_000


@dataclass(frozen=True)
class DataFile:
    """A file, or a folder. A folder's hash is that of `sha256sum`'s lines for its files, sorted by name."""

    name: str
    sha256: str
    bytes: int
    files: int


@dataclass(frozen=True, eq=False)
class Files:
    name: str
    root: Path
    given: Mapping[str, Path]  # by their path below `root`
    expanded: Mapping[str, Path]  # the same, with each archive replaced by a folder of its name

    @cached_property
    def tables(self) -> dict[str, Path]:
        by_folder = defaultdict(list)
        for name in self.expanded:
            if name.lower().endswith(TABLE_ENDINGS):
                by_folder[name.rpartition("/")[0]].append(name)
        few = [names for folder, names in by_folder.items() if not folder or len(names) <= _MOST_TABLES_IN_A_FOLDER]
        return {name: self.expanded[name] for names in few for name in names}

    @cached_property
    def media(self) -> dict[str, Path]:
        """Files that may each belong to one row."""
        others = (name for name in self.expanded if name not in self.tables and not _DESCRIPTION.search(name))
        return {name: self.expanded[name] for name in others}

    def description(self) -> str:
        paths = [path for name, path in self.expanded.items() if name.count("/") < 2 and _DESCRIPTION.search(name)]
        paths.sort(key=lambda path: not path.name.lower().startswith("description"))
        texts = []
        for path in paths:
            with path.open(encoding="utf-8-sig", errors="replace") as file:
                texts.append(file.read(_LONGEST_DESCRIPTION))
        return "\n\n".join(texts)

    @cached_property
    def fingerprints(self) -> tuple[DataFile, ...]:
        members = defaultdict(list)
        for name in sorted(self.given):
            members[name if name in self.tables or "/" not in name else name.partition("/")[0] + "/"].append(name)
        found = []
        for whole, names in members.items():
            with ThreadPoolExecutor(4) as pool:
                hashes = list(pool.map(sha256_of, (self.given[name] for name in names)))
            listing = "".join(f"{digest}  {name[len(whole) :]}\n" for digest, name in zip(hashes, names, strict=True))
            digest = hashlib.sha256(os.fsencode(listing)).hexdigest() if whole.endswith("/") else hashes[0]
            found.append(DataFile(whole, digest, sum(self.given[name].stat().st_size for name in names), len(names)))
        return tuple(found)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_files(source: Path, workspace: Path, limits: Limits, ignored: Sequence[Path] = ()) -> Files:
    """Archives are expanded below `workspace`; `source` is never written to."""
    if not source.exists():
        raise BadTask(f"{source}: does not exist. Give a competition's folder or archive.")
    source, workspace, expander = source.resolve(), workspace.resolve(), Expander(limits)
    if source.is_dir():
        data = [path for path in source.iterdir() if not is_skipped(path.name) and not _DESCRIPTION.search(path.name)]
        if len(data) == 1 and data[0].is_file() and ARCHIVE_ENDING.search(data[0].name):
            inner = open_files(data[0], workspace, limits)
            notes = {name: path for name, path in _walk(source) if path != data[0]}
            return Files(inner.name, inner.root, {**notes, **inner.given}, {**notes, **inner.expanded})
    top = source
    if source.is_file():
        top = workspace / "given"
        expander.expand(source, top)
    root = _public_part(top)
    given = {name: path for name, path in _walk(root) if source.is_file() or not path.is_relative_to(workspace)}
    outputs = {path.resolve() for path in ignored}
    given = {name: path for name, path in given.items() if path not in outputs and not name.endswith(".oof.csv")}
    if root != top:
        beside = (path for path in sorted(root.parent.iterdir()) if _DESCRIPTION.search(path.name))
        given = {path.name: path for path in beside} | given
    named = [part for part in root.relative_to(top).parts if part.lower() not in ("public", "prepared", "data", "home")]
    outer = next((part for part in reversed(source.parts) if part.lower() not in ("public", "prepared")), source.name)
    name = named[-1] if named else ARCHIVE_ENDING.sub("", outer)
    return Files(name, root, given, _with_archives_expanded(given, workspace, expander, depth=1))


def _public_part(folder: Path) -> Path:
    """Goes down through wrapping folders, to the first that holds data."""
    entries = [path for path in sorted(folder.iterdir()) if not is_skipped(path.name)]
    folders = {path.name.lower(): path for path in entries if path.is_dir()}
    if "public" in folders and not any(re.match(r"train", path.name, re.IGNORECASE) for path in entries):
        return _public_part(folders["public"])
    if (folder / "prepared" / "public").is_dir():
        return folder / "prepared" / "public"
    if len(entries) == len(folders) == 1 and not entries[0].is_symlink():
        return _public_part(entries[0])
    if inner := [path.name for path in folders.values() if (path / "public").is_dir()][1:]:
        raise BadTask(f'{folder.name}: holds several competitions, such as "{inner[0]}". Give one of them.')
    return folder


def _walk(root: Path) -> Iterator[tuple[str, Path]]:
    seen = {root.resolve()}
    for folder, folders, names in os.walk(root, followlinks=True):
        here = Path(folder)
        folders[:] = [n for n in sorted(folders) if _may_read(here / n, root) and (here / n).resolve() not in seen]
        seen.update((here / name).resolve() for name in folders)
        prefix = "" if here == root else here.relative_to(root).as_posix() + "/"
        yield from ((prefix + n, here / n) for n in sorted(names) if _may_read(here / n, root) and (here / n).is_file())


def _may_read(path: Path, root: Path) -> bool:
    if not path.is_symlink():
        return not is_skipped(path.name)
    target = path.resolve()
    beyond = target.relative_to(os.path.commonpath([target, root.resolve()]))
    return not is_skipped(path.name) and "private" not in (part.lower() for part in beyond.parts)


def _with_archives_expanded(
    files: Mapping[str, Path], workspace: Path, expander: Expander, depth: int
) -> dict[str, Path]:
    result = {name: path for name, path in files.items() if not ARCHIVE_ENDING.search(name)}
    for name, path in files.items():
        bare = ARCHIVE_ENDING.sub("", name)
        if bare == name or any(other == bare or other.startswith(bare + "/") for other in result):
            continue  # not an archive, or its contents lie beside it
        if depth > expander.limits.depth:
            raise BadTask(f"{name}: archives are nested more than {expander.limits.depth} deep. Expand them yourself.")
        into = workspace / f"level-{depth}" / bare
        expander.expand(path, into)
        folder = PurePosixPath(bare).parent if bare.lower().endswith(TABLE_ENDINGS) else PurePosixPath(bare)
        inner = {str(folder / member): file for member, file in _walk(into)}
        result = _with_archives_expanded(inner, workspace, expander, depth + 1) | result
    return result
