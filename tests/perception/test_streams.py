import io
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

from perception.errors import UnreadableInput
from perception.source import Source
from perception.streams import Delivery, json_lines, mqtt
from tests.perception.broker import Broker, free_port


def row(x: int, **cells: object) -> str:
    return json.dumps({"label": "person", "x": x, "y": 0, **cells})


def delivered(*lines: str) -> list[Delivery]:
    return list(json_lines(io.BytesIO("\n".join(lines).encode()), Source()))


def receive(stream: Iterator[Delivery], count: int, *, acknowledge: bool = True) -> list[float]:
    received: list[float] = []
    while len(received) < count:
        delivery = next(stream)
        received += [seen.x for seen in delivery.observations]
        if acknowledge:
            delivery.acknowledge()
    return received


def test_a_bad_line_is_rejected_by_number_and_the_stream_goes_on() -> None:
    deliveries = delivered(row(1), "{oops", "", row(2, width=-1), "x" * 17_000_000, row(3))
    assert [seen.x for delivery in deliveries for seen in delivery.observations] == [1, 3]
    rejected = [message for delivery in deliveries for message in delivery.rejected]
    assert [message[:6] for message in rejected] == ["line 2", "line 4", "line 5"]
    assert "over 16 MB" in rejected[2]
    assert sum(delivery.count for delivery in deliveries) == 6


def test_rows_with_no_time_are_stamped_line_by_line() -> None:
    before_us = time.time_ns() // 1000
    deliveries = delivered(f"[{row(1)},{row(2)}]", row(3), row(4, time=5))
    first, second, third, stated = (seen.time_us or 0 for delivery in deliveries for seen in delivery.observations)
    assert before_us <= first == second < third
    assert stated == 5_000_000


def test_a_second_copy_goes_into_the_next_delivery() -> None:
    assert [delivery.count for delivery in delivered(*[row(1, id="a", time=1)] * 2)] == [1, 1]


def test_a_frame_of_single_rows_stays_whole_and_does_not_wait_for_the_next(monkeypatch: pytest.MonkeyPatch) -> None:
    # A longer wait keeps the test steady on a busy machine.
    monkeypatch.setattr("perception.streams.delivery._FRAME_WAIT_S", 0.5)
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as pipe, os.fdopen(writing, "wb", buffering=0) as feed:
        feed.write(f"{row(1, time=1)}\n".encode())
        threading.Timer(0.02, feed.write, [f"{row(2, time=1)}\n{row(3, time=2)}\n".encode()]).start()
        stream = json_lines(pipe, Source())
        assert [[seen.x for seen in next(stream).observations] for _ in range(2)] == [[1, 2], [3]]


def test_a_slow_consumer_stops_the_reading_and_loses_nothing() -> None:
    data = "".join(row(x) + "\n" for x in range(12_000)).encode()
    lines = io.BytesIO(data)
    stream = json_lines(lines, Source())
    first = receive(stream, 1)
    time.sleep(0.3)
    assert lines.tell() < len(data) * 0.6
    assert first + receive(stream, 12_000 - len(first)) == list(range(12_000))


def test_a_program_can_exit_while_its_standard_input_is_open() -> None:
    program = (
        "import sys; from perception.source import Source; from perception.streams import json_lines\n"
        "next(json_lines(sys.stdin.buffer, Source()))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, bufsize=0) as process:
        assert process.stdin
        process.stdin.write(f"{row(1)}\n".encode())
        assert process.wait(20) == 0


def test_the_broker_sends_again_only_what_was_not_acknowledged(broker: Broker) -> None:
    with closing(mqtt(broker.url, "site/#", Source(), client_id="reader")) as stream:
        broker.publish("site/tags", row(1))
        assert receive(stream, 1) == [1]
        broker.publish("site/tags", row(2))
        assert receive(stream, 1, acknowledge=False) == [2]
    broker.publish("site/tags", row(3))
    with closing(mqtt(broker.url, "site/#", Source(), client_id="reader")) as stream:
        assert receive(stream, 2) == [2, 3]


def test_a_backlog_larger_than_the_inbox_arrives_whole_and_in_order(broker: Broker) -> None:
    mqtt(broker.url, "tags", Source(), client_id="reader").close()
    broker.publish("tags", *map(row, range(5000)))
    with closing(mqtt(broker.url, "tags", Source(), client_id="reader")) as stream:
        assert receive(stream, 5000) == list(range(5000))


def test_a_stream_outlasts_a_restart_of_the_broker(broker: Broker) -> None:
    with closing(mqtt(broker.url, "tags", Source(), client_id="reader")) as stream:
        broker.stop()
        broker.start()
        broker.publish("tags", row(1))
        assert receive(stream, 1) == [1]


@pytest.mark.parametrize(
    ("payload", "cause"), [(b"\xff", "UTF-8"), (b" " * 17_000_000, "16 MB")], ids=["bytes", "size"]
)
def test_a_bad_message_is_rejected(broker: Broker, payload: bytes, cause: str) -> None:
    with closing(mqtt(broker.url, "tags", Source(), client_id="reader")) as stream:
        broker.publish("tags", payload)
        [rejection] = next(stream).rejected
    assert rejection.startswith('message 1 on "tags"') and cause in rejection


def test_credentials_come_from_the_environment(broker: Broker, monkeypatch: pytest.MonkeyPatch) -> None:
    subprocess.run(["mosquitto_passwd", "-c", "-b", "passwords", "ada", "right"], check=True)
    broker.stop()
    broker.start(f"allow_anonymous false\npassword_file {Path('passwords').resolve()}")
    monkeypatch.setenv("MQTT_USERNAME", "ada")
    monkeypatch.setenv("MQTT_PASSWORD", "right")
    mqtt(broker.url, "tags", Source(), client_id="reader").close()
    monkeypatch.setenv("MQTT_PASSWORD", "wrong")
    with pytest.raises(ConnectionError, match=r"refused the connection.*MQTT_PASSWORD"):
        mqtt(broker.url, "tags", Source(), client_id="reader")


def test_tls_needs_a_trusted_certificate(broker: Broker, monkeypatch: pytest.MonkeyPatch) -> None:
    key, certificate, port = Path("key.pem").resolve(), Path("certificate.pem").resolve(), free_port()
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    broker.stop()
    broker.start(f"allow_anonymous true\nlistener {port} 127.0.0.1\ncertfile {certificate}\nkeyfile {key}")
    with pytest.raises(ConnectionError, match="SSL_CERT_FILE"):
        mqtt(f"mqtts://127.0.0.1:{port}", "tags", Source(), client_id="reader")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with closing(mqtt(f"mqtts://127.0.0.1:{port}", "tags", Source(), client_id="reader")) as stream:
        broker.publish("tags", row(1))
        assert receive(stream, 1) == [1]


def test_a_broker_that_is_down_or_misnamed_is_reported(broker: Broker) -> None:
    broker.stop()
    with pytest.raises(ConnectionError, match="cannot be reached"):
        mqtt(broker.url, "tags", Source(), client_id="reader")
    with pytest.raises(UnreadableInput, match="Write mqtt://"):
        mqtt(broker.url.replace("mqtt", "http"), "tags", Source(), client_id="reader")
    with pytest.raises(UnreadableInput, match="not an MQTT topic"):
        mqtt(broker.url, "#/tags", Source(), client_id="reader")
