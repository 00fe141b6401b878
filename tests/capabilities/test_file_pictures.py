"""What is kept of a picture."""

import io
import struct
import zlib

import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

from apps.hives.files import pictures
from tests.apps import SAMPLES
from tests.capabilities.photos import BLUE, CAMERA, RED, encoded, phone_photo


def kept(content):
    return pictures.rewritten(pictures.open_picture(io.BytesIO(content)))


def opened(content):
    return Image.open(io.BytesIO(content))


def assert_upright_and_bare(content, size):
    image = opened(content)
    assert image.size == size
    assert image.convert("RGB").getpixel((2, 2)) == pytest.approx(RED, abs=20)
    assert image.convert("RGB").getpixel((2, size[1] - 3)) == pytest.approx(BLUE, abs=20)
    assert not image.getexif()
    assert CAMERA.encode() not in content


@pytest.mark.parametrize(("kind", "kept_as"), [("JPEG", "jpeg"), ("PNG", "png"), ("WEBP", "webp"), ("AVIF", "webp")])
def test_a_photo_is_turned_upright_and_loses_its_notes_and_whatever_follows_it(kind, kept_as):
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Author", CAMERA)
    content = phone_photo(kind=kind, comment=CAMERA, xmp=CAMERA.encode(), pnginfo=notes)
    assert opened(content).getexif().get_ifd(0x8825)
    picture = kept(content + (CAMERA.encode() if kind in ("JPEG", "PNG") else b""))
    assert (picture.type, picture.view) == (f"image/{kept_as}", None)
    assert_upright_and_bare(picture.content, (48, 64))


def test_heic_becomes_a_jpeg_that_is_turned_only_once():
    content = (SAMPLES.parent / "phone.heic").read_bytes()
    assert CAMERA.encode() in content
    assert kept(content).type == "image/jpeg"
    assert_upright_and_bare(kept(content).content, (64, 128))


def test_a_jpeg_with_a_second_picture_in_it_keeps_only_the_first():
    picture = kept(phone_photo(kind="MPO", save_all=True, append_images=[Image.new("RGB", (8, 8))]))
    assert opened(picture.content).format == "JPEG"
    assert_upright_and_bare(picture.content, (48, 64))


def test_a_large_photo_keeps_its_size_and_colours_and_screens_get_a_smaller_copy(monkeypatch):
    monkeypatch.setattr(pictures, "_VIEW_PIXELS", 48 * 64)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    picture = kept(phone_photo(128, 96, icc_profile=profile))
    assert_upright_and_bare(picture.view, (48, 64))
    assert_upright_and_bare(encoded(ImageOps.exif_transpose(opened(picture.content)), "PNG"), (96, 128))
    assert dict(opened(picture.content).getexif()) == {ExifTags.Base.Orientation: 6}
    assert CAMERA.encode() not in picture.content
    assert [opened(each).info["icc_profile"] for each in (picture.content, picture.view)] == [profile] * 2
    picture = kept(phone_photo(128, 96, "PNG"))
    assert_upright_and_bare(picture.content, (96, 128))
    assert_upright_and_bare(picture.view, (48, 64))


def test_a_photo_whose_camera_gave_a_note_the_wrong_type_is_not_called_damaged():
    # The camera's name, filed as the resolution.
    content = phone_photo().replace(b"\x01\x0f\x00\x02", b"\x01\x1a\x00\x02", 1)
    assert opened(content).getexif()[ExifTags.Base.XResolution] == CAMERA
    assert_upright_and_bare(kept(content).content, (48, 64))


@pytest.mark.parametrize(
    ("image", "kind", "options", "seen"),
    [
        (Image.new("RGBA", (4, 4), (255, 0, 0, 100)), "PNG", {}, (*RED, 100)),
        (Image.new("P", (4, 4)), "GIF", {"transparency": 0}, (0, 0, 0, 0)),
        (Image.new("I;16", (4, 4), 0x8000), "PNG", {}, (128, 128, 128, 255)),
        (Image.new("CMYK", (4, 4), (0, 255, 255, 0)), "JPEG", {}, (*RED, 255)),
        (Image.new("1", (4, 4), 1), "BMP", {}, (255, 255, 255, 255)),
    ],
)
def test_it_looks_as_it_did(image, kind, options, seen):
    content = kept(encoded(image, kind, **options)).content
    assert opened(content).convert("RGBA").getpixel((1, 1)) == pytest.approx(seen, abs=3)


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_an_animation_keeps_its_frames_and_their_times(kind):
    first, second = (Image.new("RGB", (8, 8), colour) for colour in (RED, BLUE))
    content = encoded(first, kind, save_all=True, append_images=[second], duration=[50, 300], loop=0, comment=CAMERA)
    image = opened(content := kept(content).content)
    image.seek(1)
    assert image.convert("RGB").getpixel((1, 1)) == pytest.approx(BLUE, abs=20)
    assert (image.n_frames, image.info["duration"], image.info["loop"]) == (2, 300, 0)
    assert CAMERA.encode() not in content


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [6100, 11_000, 60_000])
def test_too_many_pixels_are_refused_by_the_header_alone(side):
    small, header = encoded(Image.new("1", (1, 1)), "PNG"), b"IHDR" + struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    with pytest.raises(pictures.TooManyPixels):
        pictures.open_picture(io.BytesIO(small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:]))


def test_the_frames_of_an_animation_count_together(monkeypatch):
    monkeypatch.setitem(pictures.MOST_PIXELS, "GIF", 100)
    first, second = (Image.new("RGB", (8, 8), colour) for colour in (RED, BLUE))
    with pytest.raises(pictures.TooManyPixels):
        kept(encoded(first, "GIF", save_all=True, append_images=[second]))
