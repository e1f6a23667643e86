"""What perception is handed about labels. By default, only the built-in sizes."""

from collections.abc import Callable
from typing import NamedTuple

from perception.vision.detection import Selects, same_word
from perception.vision.sizes import Sizes, usual_size


class Knowledge(NamedTuple):
    size_of: Sizes = usual_size
    top_speed_of: Callable[[str], float] = lambda label: 0.0
    """0 for a thing that does not move by itself."""
    selects: Selects = same_word
