"""Coloured boxes in a room, drawn by casting rays, with no code of the product's. Their places are thus known."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

WIDTH, HEIGHT, FOCAL = 480, 320, 400
LENS = {"fx": FOCAL, "fy": FOCAL, "cx": WIDTH / 2, "cy": HEIGHT / 2}
CAMERA = LENS | {"height_m": 3, "pitch_deg": 20}
COLOURS = {"person": (255, 0, 0), "chair": (0, 255, 0), "truck": (0, 0, 255), "kiosk": (255, 255, 0)}
SIZES = {"person": (0.4, 0.45, 1.72), "chair": (0.48, 0.48, 0.88), "truck": (7, 2.4, 3.1), "kiosk": (1, 1, 2)}

_TILES = np.random.default_rng(1).integers(70, 180, (256, 256))


class Thing(NamedTuple):
    label: str
    x: float
    y: float
    scale: float = 1.0
    lift: float = 0.0

    @property
    def size(self):
        return np.multiply(SIZES[self.label], self.scale)

    @property
    def centre(self):
        return (self.x, self.y, self.lift + self.size[2] / 2)


def pose(x=0, y=0, height_m=3, yaw_deg=0, pitch_deg=20):
    yaw, pitch = math.radians(yaw_deg), math.radians(pitch_deg)
    ahead = np.array([math.cos(yaw) * math.cos(pitch), math.sin(yaw) * math.cos(pitch), -math.sin(pitch)])
    right = np.array([math.sin(yaw), -math.cos(yaw), 0])
    return np.vstack([np.column_stack([right, np.cross(ahead, right), ahead, (x, y, height_m)]), (0, 0, 0, 1)])


def render(things, world_from_camera=None):
    """The image, and its depth in metres."""
    world_from_camera = pose() if world_from_camera is None else world_from_camera
    across, down = np.meshgrid(np.arange(WIDTH) + 0.5 - WIDTH / 2, np.arange(HEIGHT) + 0.5 - HEIGHT / 2)
    rays = np.stack([across / FOCAL, down / FOCAL, np.ones_like(across)], axis=-1) @ world_from_camera[:3, :3].T + 1e-12
    eye = world_from_camera[:3, 3]
    depth = np.where(rays[..., 2] < 0, -eye[2] / rays[..., 2], 60).clip(max=60)
    tile = np.floor((eye + rays * depth[..., None]) / 0.2).astype(int) % 256
    pixels = np.repeat(_TILES[tile[..., 0], tile[..., 1]][..., None], 3, axis=-1)
    for thing in things:
        low, high = ((thing.centre + side * thing.size / 2 - eye) / rays for side in (-1, 1))
        enters, leaves = np.minimum(low, high).max(axis=-1), np.maximum(low, high).min(axis=-1)
        is_hit = (enters > 0) & (enters < leaves) & (enters < depth)
        depth[is_hit], pixels[is_hit] = enters[is_hit], COLOURS[thing.label]
    return Image.fromarray(pixels.astype(np.uint8)), depth


def painted_boxes(image):
    """The label and box of each patch of a label's colour."""
    from scipy import ndimage

    pixels = np.asarray(image).astype(int)
    for label, colour in COLOURS.items():
        for down, across in ndimage.find_objects(ndimage.label(np.abs(pixels - colour).max(axis=-1) < 90)[0]):
            if min(across.stop - across.start, down.stop - down.start) > 3:
                yield label, (across.start, down.start, across.stop, down.stop)


def write_video(path, timed_images, created=None):
    """`timed_images` are (seconds, image), at any intervals."""
    from fractions import Fraction

    import av

    with av.open(str(path), "w") as container:
        container.metadata.update({"creation_time": created} if created else {})
        stream = container.add_stream("libx264", options={"preset": "ultrafast", "crf": "16"})
        stream.width, stream.height, stream.codec_context.time_base = WIDTH, HEIGHT, Fraction(1, 1000)
        for seconds, image in timed_images:
            frame = av.VideoFrame.from_image(image)
            frame.pts, frame.time_base = round(seconds * 1000), Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
