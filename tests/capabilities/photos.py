"""Pictures for tests, made as they are needed, and an app that takes them."""

import io
import json

from PIL import ExifTags, Image

from tests.apps import NOTE, TEXT, app_files, dance, shape, store

FILE, PICTURES, ANY = {"$ref": "FileHoney"}, {"kinds": ["picture"]}, {"kinds": ["any"]}
PRIVATE = {"read": [{"own": "owner"}], "change": [{"own": "owner"}]}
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


def with_files(uploads=PICTURES, permissions=("files",), **parts):
    """An app whose notes may hold a `file` and `more` of them, with GoHoney to add one and DropHoney to remove it."""
    fields = {"text": TEXT, "file": FILE, "more": {"type": "array", "items": FILE}}
    kept = {name: f"${{input.{name}?}}" for name in ("id", "room", *fields)} | {"owner": "${user.id}"}
    dances = {
        "AddDance": dance(store("add", "add", {"record": kept})),
        "DropDance": dance(store("drop", "remove", {"id": "${input.id}"}), input="DropHoney"),
    }
    honey = {
        "NoteHoney": shape("id", id=TEXT, owner=TEXT, room=TEXT, **fields),
        "GoHoney": shape(id=TEXT, room=TEXT, **fields),
        "DropHoney": shape(id=TEXT),
        "SeatHoney": NOTE,
    }
    parts |= {"dances": dances | parts.get("dances", {}), "honey": honey | parts.get("honey", {})}
    files = app_files(**parts)
    config = json.loads(files["app.json"])
    config["collections"]["seats"] = "SeatHoney"
    plan = json.loads(files["plan.json"]) | {"permissions": list(permissions)}
    plan |= {"uploads": uploads} if uploads else {}
    return files | {"plan.json": json.dumps(plan), "app.json": json.dumps(config)}
