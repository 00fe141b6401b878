"""Reads and writes `SKILL.md`, as the Agent Skills specification (agentskills.io/specification) defines it.

Waggle's own settings are in `metadata`, which the specification leaves to each client. A Skill from elsewhere has none
of them, and needs none.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import yaml
from django.utils.translation import gettext as _

from apps.formats.files import Unusable, text_of
from apps.formats.schemas import SKILL_NAME
from apps.formats.text import legible
from apps.skills.fitting import opening_of
from apps.skills.provenance import Mention

FILE = "SKILL.md"
ROLES = ("scout", "architect", "tester", "builder", "reviewer")
MOST_CHARACTERS, MOST_TOKENS = 4500, 1500
"""The part of the instructions that a card carries, since they share it with everything else."""
MOST_BYTES = 50_000

_PARTS = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_FENCED = re.compile(r"(`{3,9})\w{0,20}\n(.*\n)\1", re.DOTALL)
_LOOSE_DESCRIPTION = re.compile(r"^description: (?=.*: )([^\s\"'|>].*)$", re.MULTILINE)
_VERSION = re.compile(r"[0-9A-Za-z][0-9A-Za-z.+-]{0,29}")
_MOST_DESCRIPTION = 1024


@dataclass(frozen=True)
class Skill:
    name: str
    version: str
    description: str
    instructions: str
    """As much of them as a card carries."""
    text: str
    """The whole file."""
    roles: tuple[str, ...] = ROLES
    keywords: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    conflicts: tuple[str, ...] = ()
    """Both are names of other Skills. relations.py has the rules."""
    sections: tuple[str, ...] = ()
    """The parts of docs/format.md that every card of this Skill carries. Only a craft has any."""
    tools: tuple[str, ...] = ()
    """The Bees and System Bees that an expert who has it may call."""
    license: str = ""
    is_own: bool = False
    """It is one project's, and not the site's."""
    rest: str = ""
    """The instructions for which a card has no room."""

    @property
    def shortening(self) -> str:
        """What its owner is told if cards do not carry all of it."""
        message = _(
            "A card has room for only the first %(share)s%% of this Skill. If something important comes later, move "
            "it up or cut what is before it."
        )
        share = 100 * len(self.instructions) // len(self.instructions + self.rest)
        return message % {"share": share} if self.rest else ""

    @property
    def is_craft(self) -> bool:
        """A craft is how one kind of cell is done. Any other Skill is of a subject, and is matched to goals."""
        return bool(self.sections)

    def __str__(self) -> str:
        return str(Mention(self.name, self.version, self.is_own))


def decoded(content: bytes) -> str:
    if len(content) > MOST_BYTES:
        raise Unusable(_("SKILL.md is larger than 50 kB. Keep only what matters most."))
    with suppress(UnicodeDecodeError):
        if "\0" not in (text := text_of(content)) and not text.startswith("{\\rtf"):
            return text
    raise Unusable(_("SKILL.md is not plain UTF-8 text. Save it again as plain text, in UTF-8."))


def _header(text: str) -> dict[str, Any]:
    # "Use when: …" is not YAML, but other clients take it, and so many Skills have it.
    text = _LOOSE_DESCRIPTION.sub(lambda found: f"description: {json.dumps(found[1], ensure_ascii=False)}", text, 1)
    try:
        # This loader makes only texts, lists and maps. So version 1.10 stays 1.10, and nothing in the file is run.
        fields = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        message = _(
            "Line %(line)s of SKILL.md cannot be read. Write “key: value”, with quotes if the value has a colon."
        )
        raise Unusable(message % {"line": mark.line + 2 if mark else 2}) from None
    return fields if isinstance(fields, dict) else {}


def _field(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key, "")
    if isinstance(value, list) and all(isinstance(each, str) for each in value):
        value = ", ".join(value[:100])
    if not isinstance(value, str):
        raise Unusable(_("“%(key)s” in SKILL.md must be plain text. Put it on one line, in quotes.") % {"key": key})
    return str(legible(" ".join(value[: 2 * _MOST_DESCRIPTION].split())))


def _listed(metadata: dict[str, Any], key: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split("[,，、]", _field(metadata, key)))))


def _fault(skill: Skill) -> str:
    if not re.match(SKILL_NAME["pattern"], skill.name):
        return _(
            "SKILL.md needs a name such as “name: split-bills”: up to 64 small letters, digits and single hyphens."
        )
    if not 0 < len(skill.description) <= _MOST_DESCRIPTION:
        return _("SKILL.md needs a “description:” of up to 1,024 characters. Say what it is for, and when to use it.")
    if skill.version and not _VERSION.fullmatch(skill.version):
        return _("The version in SKILL.md must be short, and have no spaces. Write one such as 1.2.0.")
    if not set(skill.roles) <= set(ROLES):
        return _("“roles” in SKILL.md can list only these, with commas: %(roles)s.") % {"roles": ", ".join(ROLES)}
    if not skill.instructions:
        return _("SKILL.md has no instructions. Write them under its second “---” line.")
    return ""


def read_skill(text: str) -> Skill:
    """Raises Unusable. Its version is empty if the file gives none."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    # A chat gives a file inside a fence, which is often copied with it.
    text = fenced[2] if (fenced := _FENCED.fullmatch(text.strip())) else text
    if not (parts := _PARTS.match(text)):
        raise Unusable(_("SKILL.md must begin with a “---” line, its name and description, and another “---” line."))
    fields = _header(parts[1])
    metadata = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    whole = legible(parts[2].strip())
    instructions = opening_of(whole, MOST_CHARACTERS, MOST_TOKENS)
    skill = Skill(
        name=_field(fields, "name"),
        version=_field(metadata, "version") or _field(fields, "version"),
        description=_field(fields, "description"),
        instructions=instructions,
        rest=whole[len(instructions) :],
        text=legible(text),
        roles=tuple(role.lower() for role in _listed(metadata, "roles")) or ROLES,
        keywords=_listed(metadata, "keywords"),
        requires=_listed(metadata, "requires-skills"),
        conflicts=_listed(metadata, "conflicts-with"),
        sections=_listed(metadata, "format"),
        tools=_listed(metadata, "tools"),
        license=_field(fields, "license"),
    )
    if fault := _fault(skill):
        raise Unusable(fault)
    return skill


def write_skill(name: str, description: str, instructions: str, **metadata: str) -> str:
    fields = {"name": name, "description": description, "metadata": metadata}
    return f"---\n{yaml.safe_dump(fields, allow_unicode=True, sort_keys=False, width=120)}---\n{instructions}\n"
