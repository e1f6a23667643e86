"""Live input, as deliveries that are acknowledged once they are safely stored."""

from perception.streams.broker import mqtt
from perception.streams.delivery import Delivery
from perception.streams.lines import json_lines

__all__ = ["Delivery", "json_lines", "mqtt"]
