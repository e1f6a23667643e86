"""Readies the writable folder for a command, and makes it safe to read afterwards."""

import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from graph_service.errors import BadInput
from graph_service.sandbox.usage import DEEPEST
from graph_service.sandbox.view import TEMPORARY


def prepare(folder: Path, inputs: Mapping[str, Path]) -> None:
    for name, path in inputs.items():
        if Path(name).name != name or name in ("", "..", TEMPORARY):
            raise BadInput(f'"{name}" cannot name an input of the sandbox. Give a plain file name.')
        if not path.exists():
            raise BadInput(f'{path}, the input "{name}" of the sandbox, does not exist.')
        if path.is_relative_to(folder):
            raise BadInput(f'{path}, the input "{name}", lies in the writable folder. Keep it outside.')
    folder.mkdir(parents=True, exist_ok=True)
    # An earlier run may have been cut short before its own sweep.
    sweep(folder)
    if taken := [name for name in inputs if (folder / name).exists()]:
        raise BadInput(f'{folder} already holds "{taken[0]}". Give the input another name.')
    (folder / TEMPORARY).mkdir()
    for name, path in inputs.items():
        (folder / name).symlink_to(path)


def sweep(folder: Path, depth: int = 0) -> None:
    """Leaves only plain files and folders. Whoever followed a link left here would read or write outside."""
    for path in folder.iterdir():
        if path.is_symlink() or not (path.is_dir() or path.is_file()):
            path.unlink()
        elif path.is_file():
            path.chmod(path.stat().st_mode & 0o755 | 0o600)
        elif depth >= DEEPEST or len(bytes(path)) > 3000:
            # Python's own functions fail on a tree that is deep enough.
            subprocess.run(["chmod", "-R", "u+rwx", path], check=False)
            subprocess.run(["rm", "-rf", path], check=True)
        else:
            path.chmod(path.stat().st_mode & 0o755 | 0o700)
            sweep(path, depth + 1)
    if depth == 0:
        temporary = folder / TEMPORARY
        if temporary.is_dir():
            shutil.rmtree(temporary)
        else:
            temporary.unlink(missing_ok=True)
