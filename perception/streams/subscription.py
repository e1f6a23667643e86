"""A lasting MQTT 5 subscription, whose messages are acknowledged by hand."""

import logging
import os
from functools import partial
from ssl import SSLError
from threading import Event

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from perception.errors import UnreadableInput
from perception.streams.inbox import MAX_MESSAGE_BYTES, MAX_WAITING_MESSAGES, Inbox
from perception.wording import quoted

_ANSWER_WAIT_S = 10.0
_SESSION_EXPIRY_S = 7 * 86_400
_MAX_RECONNECT_DELAY_S = 10
_MAX_TOPIC_BYTES = 65_535

_log = logging.getLogger(__name__)


class Subscription:
    def __init__(self, topic: str, client_id: str, inbox: Inbox) -> None:
        _check_topic(topic)
        self._topic = topic
        self._inbox = inbox
        self._broker = ""
        self._answered = Event()
        self._connection = 0
        self._messages = 0
        self._client = Client(CallbackAPIVersion.VERSION2, client_id, protocol=MQTTv5, manual_ack=True)
        self._client.on_connect = self._on_connect
        self._client.on_subscribe = self._on_subscribe
        self._client.on_message = self._on_message
        self._client.on_disconnect = self._on_disconnect
        self._client.reconnect_delay_set(max_delay=_MAX_RECONNECT_DELAY_S)
        if username := os.environ.get("MQTT_USERNAME"):
            self._client.username_pw_set(username, os.environ.get("MQTT_PASSWORD"))

    def connect(self, host: str, port: int, *, uses_tls: bool) -> None:
        self._broker = f"The MQTT broker at {host}:{port}"
        if uses_tls:
            self._client.tls_set()
        properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
        properties.SessionExpiryInterval = _SESSION_EXPIRY_S
        # Brokers otherwise send about 20 messages and wait, which would make one commit for every 20.
        properties.ReceiveMaximum = MAX_WAITING_MESSAGES
        try:
            self._client.connect(host, port, clean_start=False, properties=properties)
        except SSLError as error:
            raise ConnectionError(
                f"{self._broker} failed the TLS handshake ({error}). "
                "Check the port; for a private certificate authority, set SSL_CERT_FILE."
            ) from None
        except (OSError, UnicodeError) as error:
            raise ConnectionError(
                f"{self._broker} cannot be reached ({error}). Check the address, and that the broker is running."
            ) from None
        self._client.loop_start()
        if not self._answered.wait(_ANSWER_WAIT_S):
            self._fail("does not answer. Check that this port serves MQTT 5.")
        if self._inbox.error:
            raise self._inbox.error

    def close(self) -> None:
        self._inbox.close()
        self._client.disconnect()
        self._client.loop_stop()

    def _fail(self, fault: str) -> None:
        self._inbox.close(ConnectionError(f"{self._broker} {fault}"))
        self._answered.set()

    def _on_connect(self, client: Client, _data: object, _flags: object, reason: ReasonCode, _more: object) -> None:
        if not reason.is_failure:
            client.subscribe(
                self._topic, options=SubscribeOptions(1, retainHandling=SubscribeOptions.RETAIN_SEND_IF_NEW_SUB)
            )
        elif self._answered.is_set():
            _log.warning("%s refused to reconnect (%s). Trying again.", self._broker, reason)
        else:
            self._fail(
                f"refused the connection ({reason}). Check MQTT_USERNAME and MQTT_PASSWORD, and that it has MQTT 5."
            )

    def _on_subscribe(self, _client: Client, _data: object, _id: int, reasons: list[ReasonCode], _more: object) -> None:
        if reasons[0].is_failure:
            self._fail(f"refused the topic {quoted(self._topic)} ({reasons[0]}). Check what this user may read.")
        self._answered.set()

    def _on_disconnect(self, _client: Client, _data: object, _flags: object, reason: ReasonCode, _more: object) -> None:
        self._connection += 1
        if not self._answered.is_set():
            self._fail("closed the connection. Check that this port serves MQTT 5, and whether it needs mqtts://.")
        elif not self._inbox.is_closed:
            _log.warning("%s is disconnected (%s). Reconnecting.", self._broker, reason)

    def _on_message(self, _client: Client, _data: object, message: MQTTMessage) -> None:
        # A resumed session's backlog can fill the inbox before the subscription is confirmed.
        self._answered.set()
        self._messages += 1
        payload = bytes(message.payload) if len(message.payload) <= MAX_MESSAGE_BYTES else None
        acknowledge = partial(self._acknowledge, self._connection, message.mid, message.qos)
        self._inbox.put(f"message {self._messages} on {quoted(message.topic)}", payload, acknowledge)

    def _acknowledge(self, connection: int, message_id: int, qos: int) -> None:
        # After a reconnection the broker sends the message again, and its number may by then mean another.
        if connection == self._connection:
            self._client.ack(message_id, qos)


def _check_topic(topic: str) -> None:
    levels = topic.split("/")
    has_stray_wildcard = "#" in levels[:-1] or any(
        len(level) > 1 and ("#" in level or "+" in level) for level in levels
    )
    if not topic or not topic.isprintable() or len(topic.encode()) > _MAX_TOPIC_BYTES or has_stray_wildcard:
        raise UnreadableInput(
            f"{quoted(topic)} is not an MQTT topic. Write one such as site/tags, site/+/tags or site/#."
        )
