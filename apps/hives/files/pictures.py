"""Decodes a picture and writes it afresh: upright, and with nothing but its pixels and their colour profile."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import IO, Any, NamedTuple

from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

MOST_PIXELS = 65_000_000
"""Of all its frames together. Decoded, each takes four bytes."""
_MOST_FRAMES = 1000
_VIEW_PIXELS, _LONGEST_WEBP_SIDE = 2_000_000, 16_000

# What each format is kept as, which every browser can show. MPO is the JPEG of many phones.
_KEPT_AS = {"JPEG": "JPEG", "MPO": "JPEG", "HEIF": "JPEG", "PNG": "PNG", "BMP": "PNG", "GIF": "GIF"}
_KEPT_AS |= {"WEBP": "WEBP", "AVIF": "WEBP"}
_READ = [name for name in _KEPT_AS if name != "MPO"]
_MOVING = ("GIF", "PNG", "WEBP", "AVIF")


class TooManyPixels(Exception):
    pass


class Damaged(Exception):
    pass


class Picture(NamedTuple):
    content: bytes
    type: str
    view: bytes | None
    """A smaller copy, in WebP. There is none if the picture itself will do."""


@cache
def _teach_heic() -> None:
    from pi_heif import register_heif_opener

    register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


@contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise TooManyPixels from None
    except TooManyPixels:
        raise
    # Pillow's readers raise whatever a damaged file leads them to.
    except Exception as error:
        raise Damaged from error


def open_picture(file: IO[bytes]) -> Image.Image | None:
    """None if it does not begin as a picture does. Only its header is read."""
    _teach_heic()
    with _decoding():
        try:
            image = Image.open(file, formats=_READ)
        except UnidentifiedImageError:
            return None
    if image.width * image.height > MOST_PIXELS:
        raise TooManyPixels
    return image


def rewritten(image: Image.Image) -> Picture:
    with _decoding():
        kept_as = _KEPT_AS[str(image.format)]
        media_type = f"image/{kept_as.lower()}"
        if image.format in _MOVING and getattr(image, "is_animated", False):
            return Picture(_animation(image, kept_as), media_type, None)
        ImageOps.exif_transpose(image, in_place=True)
        # A profile for ink or for greys would not fit the colours that these are converted to.
        profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
        still = _bare(image, opaque=kept_as == "JPEG")
        content = _encoded(still, kept_as, quality=90, icc_profile=profile)
        scale = min(1, (_VIEW_PIXELS / (still.width * still.height)) ** 0.5, _LONGEST_WEBP_SIDE / max(still.size))
        if scale == 1:
            return Picture(content, media_type, None)
        still.thumbnail((max(1, still.width * scale), max(1, still.height * scale)))
        return Picture(content, media_type, _encoded(still, "WEBP", quality=82, method=2, icc_profile=profile))


def _bare(image: Image.Image, *, opaque: bool = False) -> Image.Image:
    """A new image, since Pillow's writers copy comments and other notes from the one that was read."""
    if image.mode.startswith("I"):
        # Converting would clip sixteen bits to eight, and leave nearly everything white.
        image = image.point(lambda value: value / 256).convert("L")
    bare = image.convert("RGBA" if image.has_transparency_data and not opaque else "RGB")
    bare.info = {}
    return bare


def _animation(image: Image.Image, kept_as: str) -> bytes:
    frames, durations, pixels = list[Image.Image](), [], 0
    loop = {"loop": image.info["loop"]} if "loop" in image.info else {}
    for frame in ImageSequence.Iterator(image):
        pixels += frame.width * frame.height
        if pixels > MOST_PIXELS or len(frames) == _MOST_FRAMES:
            raise TooManyPixels
        frames.append(_bare(ImageOps.exif_transpose(frame).convert("RGBA")))
        durations.append(frame.info.get("duration", 100))
    # Each frame is whole, so a GIF must clear the one before, or that would show through.
    options = loop | ({"disposal": 2} if kept_as == "GIF" else {})
    return _encoded(frames[0], kept_as, save_all=True, append_images=frames[1:], duration=durations, **options)


def _encoded(image: Image.Image, kept_as: str, **options: Any) -> bytes:
    image.save(written := io.BytesIO(), kept_as, **options)
    return written.getvalue()
