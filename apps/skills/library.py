"""The site's Skills: a folder each, shipped or in the operator's data folder. And the format text that they cite."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.utils.translation import gettext as _

from apps.formats.app import App
from apps.formats.files import Unusable, digest, read_folder
from apps.formats.text import legible
from apps.skills.documents import FILE, MOST_BYTES, Skill, decoded, read_skill

UI_DESIGN, SKILL_WRITER = "ui-design", "skill-writer"

_LIBRARY = Path(__file__).parent / "library"
_TOOLS = Path(__file__).parent / "tools"
_EXPERTS = Path(__file__).parent / "experts"
_DOCS = Path(__file__).parents[2] / "docs"


class Added(NamedTuple):
    skills: dict[str, Skill]
    faults: list[tuple[str, str]]
    """Each folder that is not used, and why."""


def _read(folder: Path) -> Skill:
    with (folder / FILE).open("rb") as file:
        skill = read_skill(decoded(file.read(MOST_BYTES + 1)))
    if skill.name != folder.name:
        raise Unusable(_("A Skill's folder must have its name. Rename it to “%(name)s”.") % {"name": skill.name})
    return skill


@cache
def shipped() -> Mapping[str, Skill]:
    return {path.parent.name: _read(path.parent) for path in sorted(_LIBRARY.glob(f"*/{FILE}"))}


@cache
def for_experts() -> Mapping[str, Skill]:
    """Shipped for a team's experts. No cell's card carries one."""
    return {path.parent.name: _read(path.parent) for path in sorted(_EXPERTS.glob(f"*/{FILE}"))}


@cache
def tool_bees() -> App:
    """The library of Bees that those Skills name as tools."""
    return App.parse(read_folder(_TOOLS))


@lru_cache(maxsize=512)
def _read_added(folder: Path, _stamp: tuple[int, int]) -> Skill:
    skill = _read(folder)
    if skill.name in shipped():
        raise Unusable(_("Waggle ships a Skill of this name. Rename yours, or upload it to a project for a trial."))
    # A file can be edited under the same version, and provenance must still tell the two apart.
    return replace(skill, version=f"{skill.version or 0}+{digest(skill.text)[:6]}", sections=())


def added_folder() -> Path:
    return Path(settings.DATA_DIR, "skills")


def added() -> Added:
    """The operator's, as they are on disk now. A broken one stops nothing else."""
    found = Added({}, [])
    for folder in sorted(added_folder().glob("[!._]*/")):
        try:
            status = (folder / FILE).stat()
            found.skills[folder.name] = _read_added(folder, (status.st_mtime_ns, status.st_size))
        except OSError:
            found.faults.append((legible(folder.name), _("This folder has no SKILL.md that Waggle can read.")))
        except Unusable as fault:
            found.faults.append((legible(folder.name), str(fault)))
    return found


def site_skills() -> dict[str, Skill]:
    return {**shipped(), **added().skills}


@cache
def format_sections() -> dict[str, str]:
    pages = [_DOCS / "format.md", *sorted(_DOCS.glob("capabilities/*.md"))]
    parts = [part for page in pages for part in re.split(r"^## (.+)\n", page.read_text("utf-8"), flags=re.M)[1:]]
    return {title: text.strip() for title, text in zip(parts[::2], parts[1::2], strict=True)}
