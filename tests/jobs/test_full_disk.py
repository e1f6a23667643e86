import subprocess
from contextlib import suppress
from dataclasses import replace

import pytest

from graph_service import Jobs, Unavailable


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder]
    try:
        subprocess.run(mount, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("a small disk cannot be mounted here")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_refuses_a_job_or_a_load_clearly_and_loses_nothing(disk, settings, groundgraph, world, tmp_path):
    small, large = tmp_path / "small.csv", tmp_path / "large.csv"
    small.write_text("label,x,y\n" + "box,0,0\n" * 20_000)
    # More than the spool holds in memory.
    large.write_text("label,x,y,note\n" + "".join(f"box,{row},0,{'n' * 900}{row}\n" for row in range(40_000)))
    jobs = Jobs(replace(settings, jobs_url=f"sqlite:///{disk}/jobs.sqlite"))
    acknowledged = [jobs.load(small).id]
    with pytest.raises(Unavailable, match="too full: this job needs"):
        jobs.load(large)

    loaded = groundgraph("load", large, "--world", world.name, TMPDIR=str(disk))
    assert (loaded.returncode, "disk for temporary files is full" in loaded.stderr, world.exists()) == (3, True, False)

    with suppress(OSError):
        (disk / "filler").write_bytes(bytes(5_000_000))
    with pytest.raises(Unavailable, match=r"disk of the job store .* is full"):
        for _ in range(100):
            acknowledged.append(jobs.load(small).id)
    (disk / "filler").unlink()
    acknowledged.append(jobs.load(small).id)
    assert [each.id for each in jobs.newest()] == acknowledged[::-1]
