"""Which pixels of a box are the thing's own, by SAM 2.1."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from perception.vision import models
from perception.vision.lifting import PixelBox

if TYPE_CHECKING:
    from PIL.Image import Image

SAM = "facebook/sam2.1-hiera-tiny"

Mask = NDArray[np.bool_]


def segment(image: "Image", boxes: Sequence[PixelBox], model: str = SAM) -> list[Mask]:
    """For each box, an array of the image's height and width."""
    if not boxes:
        return []
    loaded = models.load(model, "Sam2Model", "Sam2Processor")
    inputs = loaded.processor(images=image, input_boxes=[[list(map(float, box)) for box in boxes]], return_tensors="pt")
    coarse = loaded.run(inputs, multimask_output=False).pred_masks.cpu()
    # One at a time, since each is enlarged as floats.
    return [
        loaded.processor.post_process_masks(each, [image.size[::-1]])[0][0, 0].numpy()
        for each in coarse.split(1, dim=1)
    ]
