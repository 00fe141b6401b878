from datetime import timedelta

import pytest
from django.db import DatabaseError
from django.db.models import Exists, F, OuterRef, Value
from django.db.models.functions import Upper
from django.db.models.sql.compiler import SQLCompiler
from django.http import Http404
from django.utils import timezone

from apps.accounts.models import User
from apps.projects.access import access_project
from apps.projects.changes import create_project
from apps.projects.models import Membership, Project
from apps.projects.scope import OutOfScope, across_projects, in_projects, prepared, prepared_update
from config import prepared as unscoped


@pytest.fixture
def pair(db):
    return [create_project(goal=name, by=User.objects.create(username=name), slug=name) for name in ("ann", "bob")]


@prepared
def owners():
    return Membership.objects.order_by("id").values_list("user__username", flat=True)


@prepared_update
def demote(role):
    return Membership.objects.all(), {"role": role}


def test_a_prepared_query_sees_only_the_scope_of_each_call(pair):
    ann, bob = (project.id for project in pair)
    scopes = [in_projects(ann), in_projects(bob), across_projects(), in_projects(bob, ann), in_projects()]
    for scope, names in zip(scopes, (["ann"], ["bob"], ["ann", "bob"], ["ann", "bob"], []), strict=True):
        with scope:
            assert owners() == names
    with pytest.raises(OutOfScope):
        owners()


def test_a_prepared_update_changes_only_the_scope(pair):
    with in_projects(pair[0].id):
        assert demote("member") == 1
    with pytest.raises(OutOfScope):
        demote("observer")
    with across_projects():
        assert list(Membership.objects.order_by("id").values_list("role", flat=True)) == ["member", "owner"]


def test_a_scope_cannot_be_compiled_into_an_unscoped_query(pair):
    with in_projects(pair[0].id), pytest.raises(OutOfScope):
        unscoped.prepared(lambda: Membership.objects.all())()


def test_it_gives_what_the_orm_gives(pair):
    def memberships(slugs, since, published, is_paused):
        same = Membership.objects.filter(user=OuterRef("user"), project__slug__in=slugs)
        rows = Membership.objects.filter(Exists(same), project__changed__gt=since, project__published=published)
        return rows.filter(project__is_paused=is_paused).select_related("project", "user").order_by("id")

    def seen(rows):
        return [(row.id, row.project.id, row.project.changed, row.project.is_paused, row.user.username) for row in rows]

    quick, now, day = prepared(memberships), timezone.now(), timedelta(days=1)
    Project.objects.filter(slug="bob").update(published=3)
    for *arguments, count in (
        (["ann"], now - day, None, False, 1),
        (["bob"], now - day, None, False, 0),
        (["ann", "bob"], now - day, 3, False, 1),
        (["ann", "bob"], now + day, 3, False, 0),
        (["ann", "bob"], now - day, 3, True, 0),
        ([], now - day, None, False, 0),
    ):
        with across_projects():
            assert seen(quick(*arguments)) == seen(memberships(*arguments))
            assert len(quick(*arguments)) == count


def test_finding_a_project_compiles_no_query_even_before_any_is_in_scope(pair, monkeypatch):
    ann, bob = User.objects.order_by("username")
    access_project(ann, "ann")
    monkeypatch.delattr(SQLCompiler, "as_sql")
    assert access_project(bob, "bob") == pair[1]
    with pytest.raises(Http404):
        access_project(bob, "ann")
    monkeypatch.undo()


def test_an_update_takes_expressions_and_times(pair):
    @unscoped.prepared_update
    def bump(project_id, by, at):
        return Project.objects.filter(id=project_id), {"published": F("published") + by, "changed": at}

    at = timezone.now() + timedelta(days=1)
    Project.objects.update(published=1)
    assert bump(pair[0].id, 4, at) == 1
    assert Project.objects.get(published=5, changed=at) == pair[0]


@pytest.mark.parametrize("use", [lambda name: f"{name}", str, lambda name: "-".join([name])])
def test_an_argument_that_is_worked_on_is_refused(db, use):
    with pytest.raises(TypeError):
        unscoped.prepared(lambda name: Project.objects.filter(slug=use(name)))("ann")


def test_saving_writes_values_and_expressions_and_misses_a_deleted_row(pair):
    with in_projects(pair[0].id):
        row = Membership.objects.create(project=pair[0], user=User.objects.get(username="bob"), role="member")
        row.role = "observer"
        row.save(update_fields=["role"])
        row.role = Upper("role")
        row.save()
        assert dict(Membership.objects.values_list("user__username", "role")) == {"ann": "owner", "bob": "OBSERVER"}
        Membership.objects.filter(id=row.id).delete()
        row.role = "member"
        with pytest.raises(DatabaseError, match="did not affect any rows"):
            row.save(update_fields=["role"])


@pytest.mark.parametrize("constant", ["ann", "an'n", "100%", "%s", "", "蜂"])
def test_a_constant_in_a_query_stays_text(pair, constant):
    @unscoped.prepared
    def named(slug):
        rows = Project.objects.annotate(odd=Value(3) % Value(2)).filter(name=constant).exclude(slug=slug)
        return rows.values_list("slug", "odd")

    Project.objects.filter(slug="ann").update(name=constant)
    assert named("bob") == [("ann", 1)]
