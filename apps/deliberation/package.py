"""A council's package, read from its files. Nothing outside the given files is ever opened."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from apps.deliberation.bindings import check_memory
from apps.deliberation.desks import Seating, seatings
from apps.deliberation.documents import Document, read_document
from apps.deliberation.manifest import Constitution, Manifest, Memory, Seat
from apps.deliberation.reading import InvalidPackage, json_object, plain_text, shaped
from apps.deliberation.validation import FOLDERS, check_documents, check_manifest
from apps.wording import _

MANIFEST, CONSTITUTION, MEMORY, README = "hive.json", "constitution.json", "memory.json", "README.md"
SPLITS = {
    "agents.json": ("roles", "seats", "profiles"),
    "tools.json": ("tools", "toolpacks", "mcp", "skills", "hooks"),
    "desks.json": ("desks", "topology", "referrals"),
}
SCRIPT, SIMULATION = "script.json", "sim.json"
TOP_FILES = (MANIFEST, CONSTITUTION, MEMORY, README, *SPLITS, SCRIPT, SIMULATION)
MOST_FILES, MOST_BYTES = 1000, 2_000_000


@dataclass(frozen=True)
class Package:
    files: dict[str, str]
    """Store these: `read_package` makes the same package from them."""
    written: dict[str, Any]
    """The manifest's JSON, with its splits joined and no defaults."""
    manifest: Manifest
    constitution: Constitution
    memory: Memory
    documents: dict[str, Document]

    @cached_property
    def seats(self) -> dict[str, Seat]:
        return {seat.id: seat for seat in self.manifest.seats}

    @cached_property
    def desks(self) -> dict[str, Seating]:
        return seatings(self.manifest)

    @property
    def summary(self) -> str:
        paragraphs = (each.strip() for each in self.files.get(README, "").split("\n\n"))
        return " ".join(next((each for each in paragraphs if each and not each.startswith("#")), "").split())

    @property
    def content(self) -> dict[str, Any]:
        """All that decides how the council behaves, however it is split into files."""
        return {
            "manifest": self.manifest.model_dump(by_alias=True, exclude_defaults=True),
            "constitution": self.constitution.model_dump(exclude_defaults=True),
            "memory": self.memory.model_dump(exclude_defaults=True),
            "documents": {path: self.files[path] for path in self.documents},
        }

    @cached_property
    def content_id(self) -> str:
        text = json.dumps(self.content, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        return "sha256:" + hashlib.sha256(text.encode()).hexdigest()

    def prompt(self, seat: str) -> str:
        return self.documents[self.seats[seat].prompt].body.strip()

    def charter(self, seat: str) -> str:
        path = next(role.charter for role in self.manifest.roles if role.id == self.seats[seat].role)
        return self.documents[path].body.strip()


def belongs(path: str) -> bool:
    """Other files, such as those that an editor leaves, are passed over."""
    folder, _slash, rest = path.partition("/")
    return path in TOP_FILES or (folder in FOLDERS and rest.endswith(".md") and "/." not in path)


def check_size(files: int, size: int, last: str) -> None:
    if files > MOST_FILES or size > MOST_BYTES:
        problem = _(
            "A package holds at most %(files)d files and %(size)d MB. Shorten or remove some.",
            files=MOST_FILES,
            size=MOST_BYTES // 1_000_000,
        )
        raise InvalidPackage(last, "", problem)


def read_package(given: Mapping[str, str | bytes]) -> Package:
    """Raises `InvalidPackage`."""
    files, size = dict[str, str](), 0
    for path in sorted(filter(belongs, given)):
        check_size(len(files) + 1, size := size + len(given[path]), path)
        files[path] = plain_text(path, given[path])
    for path in (MANIFEST, CONSTITUTION, MEMORY):
        if path not in files:
            raise InvalidPackage(path, "", _("Every package needs this file. Add it."))
    written, homes = _joined(files)
    constitution = shaped(Constitution, json_object(CONSTITUTION, files[CONSTITUTION]), CONSTITUTION)
    memory = shaped(Memory, json_object(MEMORY, files[MEMORY]), MEMORY)
    documents = {path: read_document(path, text) for path, text in files.items() if path not in TOP_FILES}
    try:
        manifest = shaped(Manifest, written, MANIFEST)
        check_manifest(manifest, constitution)
        check_memory(memory, constitution, {seat.id for seat in manifest.seats})
        check_documents(manifest, memory, documents)
    except InvalidPackage as error:
        section = error.field.partition(".")[0].partition("[")[0]
        if error.file == MANIFEST and section in homes:
            raise InvalidPackage(homes[section], error.field, error.problem) from None
        raise
    return Package(files, written, manifest, constitution, memory, documents)


def _joined(files: Mapping[str, str]) -> tuple[dict[str, Any], dict[str, str]]:
    """The whole manifest, and the file of each section that was split off."""
    written, homes = json_object(MANIFEST, files[MANIFEST]), {}
    for path, sections in SPLITS.items():
        for section, value in json_object(path, files.get(path, "{}")).items():
            if section not in sections:
                raise InvalidPackage(path, section, _("This file may hold only %(names)s.", names=", ".join(sections)))
            if section in written:
                raise InvalidPackage(path, section, _("This is also in hive.json. Keep it in one file."))
            written[section], homes[section] = value, path
    return written, homes
