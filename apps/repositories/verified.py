"""Verified cells, which never change again: what the registry says of one, and the order in which they are committed.

The body of a `repository.verified` entry:

    cell        its number
    goal, branch, scope
    commit      where the branch starts. The cell's own commit follows that of the branch's previous verified cell.
    reads       {path: blob} of each file that it was checked beside, or has replaced, as it is in that parent
    files       {path: {"blob", "sha256"}} of each file that it writes
    deletions   paths
    unchecked   those of `files` and `deletions` that no test ran, which the owner accepted
    authors     people, by number: the Builders, and then the Testers
    models      their AIs, as they named them
"""

from apps.formats.files import Json
from apps.formats.pins import blob_of, sha256_of
from apps.projects.changes import touch
from apps.registry.chain import append
from apps.repositories.models import RepositoryCell

VERIFIED = "repository.verified"


def _facts(cell: RepositoryCell, unchecked: list[str]) -> Json:
    written = {path: text.encode() for path, text in cell.files.items() if text is not None}
    credits = [*cell.credits.get("builder", []), *cell.credits.get("tester", [])]
    return {
        "cell": cell.number,
        "goal": cell.goal,
        "branch": cell.branch,
        "scope": cell.scope,
        "commit": cell.commit,
        "reads": {path: blob_of(text.encode(), cell.commit) for path, text in cell.given.items()},
        "files": {
            path: {"blob": blob_of(content, cell.commit), "sha256": sha256_of(content)}
            for path, content in written.items()
        },
        "deletions": sorted(cell.files.keys() - written.keys()),
        "unchecked": unchecked,
        "authors": list(dict.fromkeys(person for person, _model in credits if person)),
        "models": list(dict.fromkeys(model for _person, model in credits if model)),
    }


def verify(cell: RepositoryCell, unchecked: list[str]) -> None:
    """Call it inside `changing`."""
    cell.facts = _facts(cell, unchecked)
    entry = append(cell.project_id, VERIFIED, cell.facts)
    cell.state, cell.entry, cell.verified = RepositoryCell.State.VERIFIED, entry.number, entry.at
    cell.save()
    touch(cell.project_id)
