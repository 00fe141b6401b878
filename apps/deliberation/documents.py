"""A package's Markdown: charters, prompts and context."""

import re
from dataclasses import dataclass
from typing import Any

from apps.deliberation.reading import InvalidPackage, json_object
from apps.wording import _

_FRONTMATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
ITEM = re.compile(r"<!-- ?item:([^>\n]{0,200}?) ?-->")


@dataclass(frozen=True)
class Document:
    frontmatter: dict[str, Any]
    body: str

    @property
    def items(self) -> dict[str, str]:
        """Each runs from its marker to the next."""
        _preamble, *parts = ITEM.split(self.body)
        return {name: text.strip() for name, text in zip(parts[::2], parts[1::2], strict=True)}


def read_document(path: str, text: str) -> Document:
    if text.partition("\n")[0].rstrip() != "---":
        return Document({}, text)
    found = _FRONTMATTER.match(text)
    if not found or not found[1].lstrip().startswith("{"):
        problem = _("This must be a JSON object between two lines of three dashes. Correct it, or remove it.")
        raise InvalidPackage(path, "frontmatter", problem)
    return Document(json_object(path, "\n" + found[1]), text[found.end() :])


def is_safe_path(path: str) -> bool:
    return not re.search(r"[\\:\x00-\x1f\x7f]", path) and not {"", ".", ".."} & set(path.split("/"))
