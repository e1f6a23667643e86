import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from pytest import approx

from graph_service.errors import BadInput, NotFound, Unavailable
from tests.vision.rtsp import RtspCamera
from tests.vision.scenes import CAMERA, Thing, render, write_video

pytestmark = pytest.mark.usefixtures("painted")

START = datetime(2026, 3, 3, 9, tzinfo=UTC)


def test_people_who_pass_each_other_keep_their_identity_at_the_frames_own_times(world, tmp_path):
    def scene(seconds):
        return render([Thing("person", 5.5, 2.2 - seconds), Thing("person", 10, seconds - 1.6)])[0]

    times = [0, 0.1, 0.6, 1.25, 1.4, 2.7, 3.1, 3.6]
    video = write_video(tmp_path / "a.mp4", [(each, scene(each)) for each in times], START.isoformat())
    seen = world.perceive(video, camera=CAMERA)
    assert (seen.pictures, seen.entities) == (6, 2)
    near = min(world.entities("person"), key=lambda each: each.position[0])
    waypoints = world.trajectory(near.id).waypoints
    assert [(each.time - START).total_seconds() for each in waypoints] == [0, 0.6, 1.25, 2.7, 3.1, 3.6]
    assert [each.position[1] for each in waypoints] == approx([2.2, 1.6, 0.95, -0.5, -0.9, -1.4], abs=0.15)
    assert world.perceive(video, camera=CAMERA).entities == world.count() == 2


def test_a_run_that_is_repeated_replaces_what_it_wrote(world, photo, tmp_path):
    frames = [(second, render([Thing("person", 6, second), Thing("chair", 9, -2)])[0]) for second in range(2)]
    files = write_video(tmp_path / "a.mp4", frames), photo(Thing("chair", 9, -2))
    written = []
    for _ in range(2):
        world.perceive(*files, camera=CAMERA, time=START, every="1 s", run="same")
        written.append((world.counts(), [each.observations for each in world.sessions()]))
    assert written[0] == written[1]
    assert written[0][0] == {"person": 1, "chair": 1}


def test_what_leaves_a_video_is_gone_and_what_stays_grows_no_surer(world, tmp_path):
    stays = Thing("chair", 5, -1)
    full, emptier = render([stays, Thing("chair", 5, 1), Thing("person", 9, 0)])[0], render([stays])[0]
    video = write_video(tmp_path / "a.mkv", [(second, full if second < 2 else emptier) for second in range(12)])
    world.perceive(video, camera=CAMERA, time=START, every="1 s")
    assert world.at(START + timedelta(seconds=1)).counts() == {"chair": 2, "person": 1}
    [chair] = world.entities()
    assert chair.uncertainty > 0.9 * world.at(START).entity(chair.id).uncertainty


def test_a_playlist_named_as_a_video_is_not_followed(world, tmp_path):
    write_video(tmp_path / "private.mp4", [(0, render([Thing("person", 6, 0)])[0])])
    (tmp_path / "sent.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    with pytest.raises(BadInput, match=r"sent\.mp4: cannot be read as video"):
        world.perceive(tmp_path / "sent.mp4", camera=CAMERA)


def test_a_stream_reconnects_by_itself(world, capsys, monkeypatch):
    # Frames are skipped while a write is slow, and the person must still be the same one afterwards.
    monkeypatch.setattr("perception.vision.tracking._MOVER_MEMORY_S", 600)

    def wait_for(label):
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and not running.done():
            with suppress(NotFound):
                if world.count(label):
                    return
            time.sleep(0.05)
        pytest.fail(f"no {label} came: {running.done() and running.exception()}")

    stop = threading.Event()
    with RtspCamera(render([Thing("chair", 6, 0)])[0]) as camera, ThreadPoolExecutor(1) as pool:
        running = pool.submit(world.perceive, camera=CAMERA | {"name": "dock", "stream": camera.url}, stop=stop)
        try:
            wait_for("chair")
            camera.cut_and_show(render([Thing("person", 8, 1)])[0])
            wait_for("person")
        finally:
            stop.set()
        assert running.result().entities == 2
        camera.shutdown()
    assert camera.plays >= 2
    assert "secret" not in repr(world.sessions()) + (told := capsys.readouterr().err)
    assert "Reconnecting" in told


def test_a_stream_that_was_never_there_is_an_error_without_its_password(world):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(Unavailable, match=f"^rtsp://{address}: cannot be received"):
            world.perceive(f"rtsp://user:secret@{address}/main?key=secret", camera=CAMERA)
