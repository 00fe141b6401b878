"""Packages on disk, and those that ship with Waggle."""

from functools import cache
from pathlib import Path

from apps.deliberation.package import MOST_BYTES, TOP_FILES, Package, belongs, check_size, read_package
from apps.deliberation.reading import InvalidPackage
from apps.deliberation.validation import FOLDERS
from apps.wording import _

SHIPPED = Path(__file__).parent / "packages"


def shipped_names() -> list[str]:
    return sorted(manifest.parent.name for manifest in SHIPPED.glob("*/hive.json"))


@cache
def shipped(name: str) -> Package:
    """Raises `KeyError` for any other name than those that ship."""
    if name not in shipped_names():
        raise KeyError(name)
    return read_folder(SHIPPED / name)


def read_folder(folder: Path) -> Package:
    files, size = dict[str, bytes](), 0
    paths = [folder / name for name in TOP_FILES] + [each for name in FOLDERS for each in (folder / name).rglob("*.md")]
    for path in paths:
        name = path.relative_to(folder).as_posix()
        try:
            if not (belongs(name) and path.is_file()):
                continue
            # A card would carry the linked file to a model service.
            if not path.resolve().is_relative_to(folder.resolve()):
                raise InvalidPackage(name, "", _("This links to a file outside the package. Copy the file in."))
            with path.open("rb") as file:
                files[name] = file.read(MOST_BYTES + 1)
        except OSError as error:
            raise InvalidPackage(name, "", _("This cannot be read: %(cause)s.", cause=error.strerror)) from None
        check_size(len(files), size := size + len(files[name]), name)
    return read_package(files)
