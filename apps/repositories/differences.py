"""What a cell's Builder has changed, for its Reviewer and its owner."""

from difflib import unified_diff
from itertools import islice

from apps.repositories.models import RepositoryCell

# Finding a difference can take time quadratic in the lines.
_MOST_COMPARED = 3000


def _lines(text: str | None) -> list[str]:
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def difference(cell: RepositoryCell, path: str) -> list[str]:
    """The lines of a unified diff, without its header."""
    before, after = _lines(cell.given.get(path)), _lines(cell.files[path])
    if min(len(before), len(after)) > _MOST_COMPARED:
        return [*(f"-{line}" for line in before), *(f"+{line}" for line in after)]
    return list(islice(unified_diff(before, after, lineterm=""), 2, None))
