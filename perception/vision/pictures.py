"""Opening images as people have them: turned by EXIF, grey, 16-bit, with alpha, or CMYK."""

import math
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from perception.errors import UnreadableInput
from perception.times import format_time, parse_time

MAX_PIXELS = 80_000_000

# Pillow knows others, of which EPS would run Ghostscript on the file.
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "AVIF", "BMP", "GIF", "PPM")
_DAY_S = 86_400
_LEAST_CONTRAST = 16
_FILM_DIAGONAL_MM = math.hypot(36, 24)
_RESOLUTION_UNITS_MM = {2: 25.4, 3: 10.0, 4: 1.0}


class Picture(NamedTuple):
    name: str
    image: Image.Image
    """Upright, in 8-bit RGB."""
    time_us: int | None = None
    focal_px: float | None = None
    """From EXIF."""


def open_picture(path: str | Path, timezone: str | None = None) -> Picture:
    """An EXIF time counts only with its offset, or with `timezone`."""
    with opened_image(Path(path)) as image:
        exif = dict(image.getexif().get_ifd(ExifTags.IFD.Exif))
        ImageOps.exif_transpose(image, in_place=True)
        return Picture(str(path), _in_rgb(image), _time_us(exif, timezone), _focal_px(exif, image.size))


def is_blank(image: Image.Image) -> bool:
    """As with the lights off or the lens covered. A recorder's clock in the corner does not count."""
    samples = np.asarray(image.resize((64, 64), Image.Resampling.NEAREST).convert("L"))
    darkest, brightest = np.percentile(samples, (2, 98))
    return bool(brightest - darkest < _LEAST_CONTRAST)


def refuse_future(time_us: int | None, name: str) -> None:
    if time_us is not None and time_us / 1e6 > time.time() + _DAY_S:
        raise UnreadableInput(f"{name}: is dated {format_time(time_us)}, over a day ahead. Give the right time.")


@contextmanager
def opened_image(path: Path) -> Iterator[Image.Image]:
    """Refuses an oversized image from its header, before any of it is decoded."""
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(path, formats=_FORMATS)
        with image:
            refuse_size(*image.size, str(path))
            image.load()
            yield image
    except Image.DecompressionBombError:
        raise _too_large(str(path)) from None
    except UnidentifiedImageError:
        raise UnreadableInput(f"{path}: is not an image that can be read. Save it as JPEG or PNG.") from None
    except UnreadableInput:
        raise
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        fault = getattr(error, "strerror", None) or f"it is damaged: {error}"
        raise UnreadableInput(f"{path}: cannot be read ({fault}). Check the path, or copy the file again.") from None


def refuse_size(width: int, height: int, name: str) -> None:
    if width * height > MAX_PIXELS:
        raise _too_large(name)
    if min(width, height) < max(16, max(width, height) / 30):
        raise UnreadableInput(f"{name}: is only {width} x {height} pixels, too small or thin to show things.")


def _too_large(name: str) -> UnreadableInput:
    return UnreadableInput(f"{name}: has over {MAX_PIXELS // 10**6} million pixels. Scale it down.")


def _in_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these at 255. A 12-bit sensor fills only the bottom of the range, so stretch what is used.
        values = np.nan_to_num(np.asarray(image, dtype=np.float32), posinf=0, neginf=0)
        darkest, brightest = np.percentile(values[::4, ::4], (0.1, 99.9))
        image = Image.fromarray(np.clip((values - darkest) * 255 / (brightest - darkest or 1), 0, 255).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _time_us(exif: dict[int, object], timezone: str | None) -> int | None:
    tags = (ExifTags.Base.DateTimeOriginal, ExifTags.Base.SubsecTimeOriginal, ExifTags.Base.OffsetTimeOriginal)
    taken, fraction, offset = (str(exif.get(tag, "")).strip("\0 :") for tag in tags)
    with suppress(UnreadableInput):
        return parse_time(f"{taken.replace(':', '-', 2)}.{fraction or 0}{offset}", timezone) if taken else None
    return None


def _focal_px(exif: dict[int, object], size: tuple[int, int]) -> float | None:
    def number(tag: int) -> float:
        with suppress(ValueError, ZeroDivisionError):
            return float(str(exif.get(tag, 0)))
        return 0.0

    tags = ExifTags.Base
    focal_px = number(tags.FocalLengthIn35mmFilm) * math.hypot(*size) / _FILM_DIAGONAL_MM
    if not focal_px > 0 and (unit_mm := _RESOLUTION_UNITS_MM.get(int(number(tags.FocalPlaneResolutionUnit) or 2))):
        as_taken = max(number(tags.ExifImageWidth), number(tags.ExifImageHeight)) or max(size)
        focal_px = number(tags.FocalLength) * number(tags.FocalPlaneXResolution) / unit_mm * max(size) / as_taken
    return focal_px if 0.15 < focal_px / max(size) < 100 else None
