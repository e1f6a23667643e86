from pathlib import Path

import pytest

from tests.perception.broker import broker

__all__ = ["broker"]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    """Files then have short names, and messages can be compared whole."""
    monkeypatch.chdir(tmp_path)
