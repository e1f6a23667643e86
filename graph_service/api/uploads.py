"""Files sent by a remote caller, as temporary files with safe names."""

import re
import shutil
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from io import SEEK_END
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from starlette.datastructures import UploadFile
from strawberry.file_uploads import Upload

from graph_service.api.expansion import check_expansion
from graph_service.api.guard import MAX_UPLOAD_BYTES
from graph_service.errors import BadInput, GroundgraphError, in_temporary_files
from graph_service.language.answer import Answer

__all__ = ["Upload", "safe_name", "saved", "saved_files", "with_plain_names", "without_folder"]

MAX_FILES = 500

_MAX_STEM_BYTES = 150
_MAX_SUFFIX_CHARACTERS = 10


@contextmanager
def saved(uploads: Sequence[Upload]) -> Iterator[list[Path]]:
    """A resolver's `Upload` arguments, in their order. The files last until the block ends."""
    sent: Sequence[object] = uploads
    files = [(each.filename or "", each.file) for each in sent if isinstance(each, UploadFile)]
    if len(files) < len(sent):
        raise BadInput("An Upload is a file in a multipart request, never a path, a URL or text.")
    with saved_files(files) as paths:
        yield paths


@contextmanager
def saved_files(files: Sequence[tuple[str, IO[bytes]]]) -> Iterator[list[Path]]:
    """Each name and contents as a file in one new folder. An error raised in the block does not name that folder."""
    # One part of a request can stand for many files, so the request's own limit is not enough.
    if len(files) > MAX_FILES or sum(content.seek(0, SEEK_END) for _, content in files) > MAX_UPLOAD_BYTES:
        raise BadInput(f"A request takes at most {MAX_FILES} files, of {MAX_UPLOAD_BYTES // 10**6} MB in all.")
    with in_temporary_files(), TemporaryDirectory(prefix="groundgraph-") as folder:
        paths = []
        for name, content in files:
            paths.append(_unused(Path(folder, safe_name(name))))
            content.seek(0)
            with paths[-1].open("xb") as copy:
                shutil.copyfileobj(content, copy)
        try:
            check_expansion(paths)
            yield paths
        except GroundgraphError as error:
            error.args = (without_folder(str(error), paths),)
            raise


def without_folder(message: str, paths: Sequence[Path]) -> str:
    """The caller knows a file by its name alone."""
    return message.replace(str(paths[0]).removesuffix(paths[0].name), "") if paths else message


def with_plain_names(answer: Answer, paths: Sequence[Path]) -> Answer:
    notes, reason = [without_folder(note, paths) for note in answer.evidence.notes], answer.evidence.reason
    evidence = replace(answer.evidence, notes=notes, reason=reason and without_folder(reason, paths))
    return replace(answer, text=without_folder(answer.text, paths), evidence=evidence)


def safe_name(name: str) -> str:
    """Its last part, with its suffix, and nothing that a file system or a program reads specially."""
    last = re.split(r"[/\\]", unicodedata.normalize("NFC", name))[-1]
    plain = Path(re.sub(r"[^\w .()+-]", "_", last).lstrip(" .-").rstrip(" .") or "file")
    suffix = plain.suffix if len(plain.suffix) <= _MAX_SUFFIX_CHARACTERS else ""
    return plain.name.removesuffix(suffix).encode()[:_MAX_STEM_BYTES].decode(errors="ignore") + suffix


def _unused(path: Path) -> Path:
    stem, dot, suffixes = path.name.partition(".")
    number = 1
    while path.exists():
        number += 1
        path = path.with_name(f"{stem} ({number}){dot}{suffixes}")
    return path
