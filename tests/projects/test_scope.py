import pytest
from django.apps import apps

from apps.accounts.models import User
from apps.cells.models import Cell
from apps.projects.models import Membership, TenantModel
from apps.projects.scope import OutOfScope, across_projects, in_projects
from tests.swarm.building import Build

OURS = [model for model in apps.get_models() if model.__module__.startswith("apps.")]
TENANT_MODELS = [model for model in OURS if issubclass(model, TenantModel)]
UNSCOPED = {
    "Anchor",
    "Seal",
    "ApiToken",
    "Body",
    "Entry",
    "Key",
    "Nonce",
    "Pairing",
    "Project",
    "Report",
    "Standing",
    "User",
}
# The ledger, like the registry, is kept by chain and outlives a project.
UNSCOPED |= {"Account", "Cursor", "Deed", "Note", "Posting", "Repute", "Transaction"}
# A guard's record and a volunteer's strikes follow the person from project to project.
UNSCOPED |= {"Allowance", "Marking", "Tally"}
# BeeHub is read by everyone.
UNSCOPED |= {"Item", "SkillScore", "Version"}
# Stored bytes outlast their project until the sweep, and one counter orders every change to the search index.
UNSCOPED |= {"Blob", "Counter"}
# What a person prefers follows them into each of their projects.
UNSCOPED |= {"Byline", "Preference"}
# These are of the whole installation.
UNSCOPED |= {"Hold", "KeyMark"}


def test_only_these_models_belong_to_no_project():
    assert {model.__name__ for model in OURS if model not in TENANT_MODELS} == UNSCOPED


@pytest.mark.parametrize("model", TENANT_MODELS)
def test_with_no_project_in_scope_nothing_can_be_read_or_written(model):
    row = model(pk=1)
    for act in (model.objects.all, model._default_manager.count, row.save, row.delete):
        with pytest.raises(OutOfScope):
            act()


def test_a_scope_sees_only_its_own_rows(build):
    other = Build("bob")
    build.until("live")
    with across_projects():
        assert Cell.objects.values("project").order_by("project").distinct().count() == 2
    for model in TENANT_MODELS:
        with in_projects(other.project.id):
            assert {row.project_id for row in model.objects.all()} <= {other.project.id}
        with in_projects():
            assert not model.objects.exists()


def test_a_scope_cannot_write_another_projects_rows(build):
    theirs = Build("bob").cell("plan")
    intruder = Membership(project=theirs.project, user=User.objects.get(username="ann"), role="owner")
    for act in (theirs.save, theirs.delete, intruder.save, lambda: Membership.objects.bulk_create([intruder])):
        with in_projects(build.project.id), pytest.raises(OutOfScope):
            act()


def test_a_scope_ends_even_when_its_block_fails():
    with pytest.raises(ZeroDivisionError), across_projects():
        raise ZeroDivisionError
    with pytest.raises(OutOfScope):
        Cell.objects.all()
