"""Writes made-up competitions."""

import io
import zipfile

import numpy as np
import pandas as pd
from PIL import Image


def content_of(name, content):
    if isinstance(content, pd.DataFrame):
        return (content.to_json(orient="records") if name.endswith(".json") else content.to_csv(index=False)).encode()
    if isinstance(content, dict):
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for member, inner in content.items():
                archive.writestr(member, content_of(member, inner))
        return packed.getvalue()
    if isinstance(content, Image.Image):
        content.save(saved := io.BytesIO(), "JPEG" if name.endswith(".jpg") else "PNG")
        return saved.getvalue()
    return content.encode() if isinstance(content, str) else content


def write(folder, files):
    """Each content is text, bytes, a table, a picture, or a dict of those for a zip."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content_of(name, content))
    return folder


def picture(seed, side=48):
    blobs = np.random.default_rng(seed).integers(256, size=(8, 8, 3), dtype=np.uint8)
    return Image.fromarray(blobs).resize((side, side), Image.Resampling.BICUBIC)
