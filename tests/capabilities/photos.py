"""Pictures for tests, made as they are needed."""

import io

from PIL import ExifTags, Image

RED, BLUE = (255, 0, 0), (0, 0, 255)
CAMERA = "Secretcam"


def encoded(image, kind, **options):
    image.save(written := io.BytesIO(), kind, **options)
    return written.getvalue()


def phone_photo(width=64, height=48, kind="JPEG", **options):
    """Stored on its side, with where it was taken. Upright, it is red above and blue below."""
    image = Image.new("RGB", (width, height), BLUE)
    image.paste(RED, (0, 0, width // 2, height))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, CAMERA
    exif.get_ifd(ExifTags.IFD.GPSInfo).update({ExifTags.GPS.GPSLatitudeRef: "N", ExifTags.GPS.GPSLatitude: (51, 30, 0)})
    return encoded(image, kind, exif=exif, **options)
