"""Finds the SKILL.md in an uploaded file. Nothing is unpacked, and nothing else in a zip is kept or run."""

import zlib
from io import BytesIO
from pathlib import PurePosixPath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.utils.translation import gettext as _

from apps.formats.files import Unusable
from apps.skills.documents import FILE, MOST_BYTES, Skill, decoded, read_skill

MOST_UPLOAD_BYTES = 2_000_000

# Notepad adds `.txt` to a name that it does not know, and Windows hides the ending that a file already has.
_NAMES = [f"{FILE}{ending}".casefold() for ending in ("", ".txt", ".md")]
_LITTER = ("__MACOSX", "Thumbs.db", "desktop.ini")


class Upload(NamedTuple):
    skill: Skill
    left_out: int
    """How many other files came with it. A card can carry no scripts, references or assets."""


def _unzipped(archive: ZipFile) -> Upload:
    paths = {each: PurePosixPath(each.filename.replace("\\", "/")) for each in archive.infolist()}
    files = [
        each
        for each, path in paths.items()
        if not each.filename.endswith(("/", "\\")) and "__MACOSX" not in path.parts
        if not path.name.startswith(".") and path.name not in _LITTER
    ]
    found = [each for each in files if paths[each].name.casefold() in _NAMES]
    if not found:
        raise Unusable(_("This zip holds no SKILL.md. Zip the Skill's folder, or upload its SKILL.md alone."))
    # One that lies deeper is among the Skill's own references or templates.
    top = min(len(paths[each].parts) for each in found)
    if len(found := [each for each in found if len(paths[each].parts) == top]) > 1:
        raise Unusable(_("This zip holds %(count)s Skills. Upload them one at a time.") % {"count": len(found)})
    # Python bounds what one read unpacks only for these two methods.
    if found[0].compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZipFile
    with archive.open(found[0]) as member:
        return Upload(read_skill(decoded(member.read(MOST_BYTES + 1))), len(files) - 1)


def read_upload(content: bytes) -> Upload:
    """Raises Unusable."""
    if len(content) > MOST_UPLOAD_BYTES:
        raise Unusable(_("This file is larger than 2 MB. Upload the Skill's SKILL.md alone."))
    if not content.startswith((b"PK\3\4", b"PK\5\6")):
        return Upload(read_skill(decoded(content)), 0)
    try:
        with ZipFile(BytesIO(content)) as archive:
            return _unzipped(archive)
    except (BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError):
        message = _("This zip is damaged, has a password, or is packed in an unusual way. Upload its SKILL.md alone.")
        raise Unusable(message) from None
