"""Decodes a picture and writes it afresh: with nothing but its pixels, their colour profile and which way is up."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import IO, Any, NamedTuple

from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

MOST_PIXELS = {"JPEG": 65_000_000, "PNG": 36_000_000, "GIF": 36_000_000, "WEBP": 20_000_000}
"""Of all frames together, by what it is kept as. A pixel takes four bytes in each copy that the format needs."""
_MOST_FRAMES = 1000
_VIEW_PIXELS, _LONGEST_WEBP_SIDE = 2_000_000, 16_000

# What each format is kept as, which every browser can show. MPO is the JPEG of many phones.
_KEPT_AS = {"JPEG": "JPEG", "MPO": "JPEG", "HEIF": "JPEG", "PNG": "PNG", "BMP": "PNG", "GIF": "GIF"}
_KEPT_AS |= {"WEBP": "WEBP", "AVIF": "WEBP"}
_READ = [name for name in _KEPT_AS if name != "MPO"]
_MOVING = ("GIF", "PNG", "WEBP", "AVIF")
_WAY_UP, _TURNS = ExifTags.Base.Orientation, range(2, 9)


class TooManyPixels(Exception):
    def __init__(self, most: int) -> None:
        super().__init__()
        self.most = most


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
        raise TooManyPixels(max(MOST_PIXELS.values())) from None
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
    if image.width * image.height > (most := MOST_PIXELS[_KEPT_AS[str(image.format)]]):
        raise TooManyPixels(most)
    return image


def rewritten(image: Image.Image) -> Picture:
    with _decoding():
        kept_as = _KEPT_AS[str(image.format)]
        media_type = f"image/{kept_as.lower()}"
        if image.format in _MOVING and getattr(image, "is_animated", False):
            return Picture(_animation(image, kept_as), media_type, None)
        # A profile for ink or for greys would not fit the colours that these are converted to.
        profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA", "P") else None
        way_up = image.getexif().get(_WAY_UP, 1)
        still = _bare(image, opaque=kept_as == "JPEG")
        scale = min(1, (_VIEW_PIXELS / (still.width * still.height)) ** 0.5, _LONGEST_WEBP_SIDE / max(still.size))
        notes = Image.Exif()
        # Turning takes a second copy in memory, so a large photo only says which way is up, as its camera did.
        if kept_as == "JPEG" and scale < 1 and way_up in _TURNS:
            notes[_WAY_UP] = way_up
        else:
            _turn(still, way_up)
        content = _encoded(still, kept_as, quality=90, icc_profile=profile, exif=notes or b"")
        if scale == 1:
            return Picture(content, media_type, None)
        still.thumbnail((max(1, still.width * scale), max(1, still.height * scale)))
        _turn(still, notes.get(_WAY_UP, 1))
        return Picture(content, media_type, _encoded(still, "WEBP", quality=82, method=2, icc_profile=profile))


def _turn(bare: Image.Image, way_up: int) -> None:
    """Given a picture that still has its notes, Pillow writes them out again, and fails on some cameras'."""
    bare.getexif()[_WAY_UP] = way_up
    ImageOps.exif_transpose(bare, in_place=True)


def _bare(image: Image.Image, *, opaque: bool = False) -> Image.Image:
    """Without the comments and other notes that Pillow's writers would copy. It may be `image` itself, changed."""
    image.load()
    if image.mode.startswith("I"):
        # Converting would clip sixteen bits to eight, and leave nearly everything white.
        image = image.point(lambda value: value / 256).convert("L")
    mode = "RGBA" if image.has_transparency_data and not opaque else "RGB"
    # Other readers put their notes back whenever the pixels are used.
    bare = image if image.mode == mode and image.format in ("JPEG", "MPO", "PNG") else image.convert(mode)
    bare.info = {}
    return bare


def _animation(image: Image.Image, kept_as: str) -> bytes:
    frames, durations, pixels = list[Image.Image](), [], 0
    loop = {"loop": image.info["loop"]} if "loop" in image.info else {}
    for frame in ImageSequence.Iterator(image):
        pixels += frame.width * frame.height
        if pixels > MOST_PIXELS[kept_as] or len(frames) == _MOST_FRAMES:
            raise TooManyPixels(MOST_PIXELS[kept_as])
        frames.append(_bare(ImageOps.exif_transpose(frame).convert("RGBA")))
        durations.append(frame.info.get("duration", 100))
    # Each frame is whole, so a GIF must clear the one before, or that would show through.
    options = loop | ({"disposal": 2} if kept_as == "GIF" else {})
    return _encoded(frames[0], kept_as, save_all=True, append_images=frames[1:], duration=durations, **options)


def _encoded(image: Image.Image, kept_as: str, **options: Any) -> bytes:
    image.save(written := io.BytesIO(), kept_as, **options)
    return written.getvalue()
