import json

from apps.projects.scope import in_projects
from apps.registry.models import Entry
from apps.repositories.models import RepositoryCell
from tests.repositories.making import repository_project, verified_cell


def test_the_entry_names_each_file_as_git_does(db, django_user_model):
    owner = django_user_model.objects.create(username="owner")
    project = repository_project(owner)
    verified_cell(project, commit="a" * 40, files={"a.js": "hello\n", "old.js": None}, authors=[owner])
    with in_projects(project.id):
        (cell,) = RepositoryCell.objects.exclude(entry=None)
    body = json.loads(Entry.objects.get(chain=project.id, number=cell.entry).body.text)
    assert body == cell.facts
    # As `echo hello | git hash-object --stdin` gives it.
    assert body["files"]["a.js"]["blob"] == "ce013625030ba8dba906f756967f9e9ca394464a"
    assert (body["deletions"], body["authors"], body["models"]) == (["old.js"], [owner.pk], ["model-a"])
