"""Captioned boxes on an image."""

from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont, ImageOps

from perception.vision.lifting import PixelBox

_COLOURS = ("#d55e00", "#0072b2", "#007a5a", "#a8427f", "#8a6d00", "#5548b0", "#b2182b", "#3d6b78")


def colour_of(number: int) -> str:
    return _COLOURS[number % len(_COLOURS)]


def with_boxes(image: Image.Image, boxes: Sequence[tuple[PixelBox, str, int]], longest_side: int) -> Image.Image:
    """A copy of that size. Each box comes with its caption and the number of its colour."""
    copy = ImageOps.contain(image, (longest_side, longest_side))
    draw, scale = ImageDraw.Draw(copy), copy.width / image.width
    for box, _, colour in boxes:
        draw.rectangle([value * scale for value in box], outline=colour_of(colour), width=2)
    taken: list[PixelBox] = []
    for box, text, colour in boxes:
        caption(draw, (box[0] * scale, box[1] * scale), text, colour_of(colour), (0, 0, *copy.size), taken)
    return copy


def caption(
    draw: ImageDraw.ImageDraw, at: tuple[float, float], text: str, colour: str, bounds: PixelBox, taken: list[PixelBox]
) -> None:
    """Just above `at`, or as near to that as the captions in `taken` allow."""
    font = ImageFont.load_default(13)
    width, height = draw.textlength(text, font) + 6, 17
    left = max(bounds[0], min(at[0], bounds[2] - width))
    tops = [min(max(at[1] - height * step, bounds[1]), bounds[3] - height) for step in (1, 2, 3, 4, 0, -1, -2)]

    def is_free(top: float) -> bool:
        return all(left >= r or left + width <= le or top >= b or top + height <= t for le, t, r, b in taken)

    top = next(filter(is_free, tops), tops[0])
    taken.append((left, top, left + width, top + height))
    draw.line([at, (left, top + height)], fill=colour)
    draw.rectangle(taken[-1], fill=colour)
    draw.text((left + 3, top + 1), text, fill="white", font=font)
