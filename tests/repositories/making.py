"""Repository projects and verified cells, made without playing their cards."""

from apps.projects.changes import changing, create_project
from apps.repositories.models import RepositoryCell
from apps.repositories.verified import verify


def repository_project(owner, address="https://example.org/team/shop", base_branch="main", **options):
    project = create_project(goal="Work on the shop", by=owner, **options)
    project.repository, project.base_branch = address, base_branch
    project.save()
    return project


def verified_cell(
    project, *, commit, files, branch="work", goal="Add a total", given=None, scope=None, authors=(), model="model-a"
):
    """`files` has text, or None for a deletion. `given` is what it read or replaced, as in its parent commit."""
    with changing(project):
        cell = RepositoryCell(
            project=project,
            number=RepositoryCell.objects.count() + 1,
            goal=goal,
            branch=branch,
            commit=commit,
            scope=scope or sorted(files),
            pins=given or {},
            given=given or {},
            reads=sorted(given or {}),
            files=files,
            credits={"builder": [[author.pk, model] for author in authors] or [[None, model]]},
        )
        verify(cell, [])
    return cell
