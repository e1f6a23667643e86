import json
import time

from tests.perception.broker import broker  # noqa: F401
from tests.scene.rows import box, point, present, xs


def lines(*messages):
    return "".join(json.dumps(message) + "\n" for message in messages)


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_bad_line_is_named_and_the_others_are_written(groundgraph, world):
    text = lines(point("ann", 1, t=0)) + "{oops\n" + lines([point("ann", 2, t=1), box("a", 5, t=1)])
    done = groundgraph("stream", "--world", world.name, "--json", stdin=text)
    assert (done.returncode, json.loads(done.stdout)) == (2, {"messages": 3, "observations": 3, "rejected": 1})
    assert "line 2" in done.stderr
    assert (xs(world, 0), xs(world), len(world.sessions())) == ({"ann": 1}, {"ann": 2, "a": 5}, 1)


def test_a_row_for_a_world_that_cannot_exist_does_not_stop_the_stream(groundgraph, world):
    done = groundgraph("stream", "--world", world.name, stdin=lines(box("a", 0, world="a\tb"), box("b", 0)))
    assert (done.returncode, present(world)) == (2, {"b"})


def test_an_acknowledged_line_is_stored_and_a_row_with_no_time_is_stamped(spawn, world):
    stream = spawn("stream", "--ack", "--world", world.name)
    before = time.time()
    print(json.dumps(point("ann", 1)), file=stream.stdin, flush=True)
    assert json.loads(stream.stdout.readline()) == {"acknowledged": 1}
    assert before <= world.entity("ann").last_seen.timestamp() <= time.time()
    stream.terminate()
    assert stream.wait(60) == 0


def test_a_camera_that_misses_a_thing_briefly_does_not_remove_it(spawn, world, tmp_path):
    (source := tmp_path / "camera.yaml").write_text("coverage: {region: {x: [-9, 9], y: [-9, 9]}}")
    stream = spawn("stream", "--ack", "--source", source, "--world", world.name)
    for t in range(12):
        frame = [box("stays", 0, t=t), *([box("flickers", 3, t=t)] * (t % 3 == 0)), *([box("goes", 6, t=t)] * (t < 2))]
        print(json.dumps(frame), file=stream.stdin, flush=True)
        stream.stdout.readline()
        assert "flickers" in present(world)
    assert present(world) == {"stays", "flickers"}


def test_mqtt_messages_sent_while_the_subscriber_is_down_arrive_when_it_is_back(spawn, world, broker):  # noqa: F811
    def publish_and_see(x):
        broker.publish("site/tags", json.dumps(box("a", x, t=x)))
        return xs(world)["a"] == x

    world.observe([box("a", 0, t=0)])
    command = ("stream", "--mqtt", broker.url, "--topic", "site/tags", "--world", world.name)
    first = spawn(*command)
    until(lambda: publish_and_see(1))
    first.kill()
    first.wait()
    broker.publish("site/tags", *(json.dumps(box("a", x, t=x)) for x in range(2, 30)))
    spawn(*command)
    until(lambda: xs(world)["a"] == 29)
    assert [each.position[0] for each in world.trajectory("a").waypoints] == list(range(30))


def test_a_broker_that_is_down_exits_with_3(groundgraph, world, broker):  # noqa: F811
    broker.stop()
    done = groundgraph("stream", "--mqtt", broker.url, "--topic", "tags", "--world", world.name)
    assert (done.returncode, "Traceback" in done.stderr) == (3, False)
