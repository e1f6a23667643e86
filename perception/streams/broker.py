"""An MQTT topic."""

from collections.abc import Generator
from contextlib import closing
from typing import NamedTuple
from urllib.parse import urlsplit

from perception.errors import UnreadableInput
from perception.source import Source
from perception.streams.delivery import Delivery, deliveries
from perception.streams.inbox import Inbox

_DEFAULT_PORTS = {"mqtt": 1883, "mqtts": 8883}


class Address(NamedTuple):
    host: str
    port: int
    uses_tls: bool


def mqtt(url: str, topic: str, source: Source, *, client_id: str) -> Generator[Delivery, None, None]:
    """Subscribes at once, or raises ConnectionError. The broker keeps what `client_id` has not acknowledged."""
    subscribed = _subscribed(_address(url), topic, source, client_id)
    # A generator that has not started would not disconnect when it is closed.
    next(subscribed)
    return subscribed


def _subscribed(address: Address, topic: str, source: Source, client_id: str) -> Generator[Delivery, None, None]:
    from perception.streams.subscription import Subscription

    inbox = Inbox()
    with closing(Subscription(topic, client_id, inbox)) as subscription:
        subscription.connect(address.host, address.port, uses_tls=address.uses_tls)
        yield Delivery([], [], lambda: None, 0)
        yield from deliveries(inbox, source)


def _address(url: str) -> Address:
    # The address is never repeated in a message, since it may hold a password.
    if "@" in url:
        raise UnreadableInput("the broker's address holds credentials. Set MQTT_USERNAME and MQTT_PASSWORD instead.")
    malformed = UnreadableInput(
        "the broker's address is not understood. Write mqtt://HOST[:PORT] or mqtts://HOST[:PORT]."
    )
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        raise malformed from None
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or parts.path.strip("/") or port == 0:
        raise malformed
    return Address(parts.hostname, port or _DEFAULT_PORTS[parts.scheme], parts.scheme == "mqtts")
