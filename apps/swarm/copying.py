"""A private project of one's own that starts from a public project's live app. No data comes with it."""

from collections import defaultdict

from django.db import transaction
from django.shortcuts import get_object_or_404

from apps.accounts.models import User
from apps.beehub.artifacts import Provenance, digest
from apps.beehub.models import Artifact
from apps.cells.lifecycle import finish
from apps.cells.models import Cell
from apps.cells.parts import adopt, working_files
from apps.hives.models import Hive
from apps.projects.access import listed
from apps.projects.changes import changing, create_project, record
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.review.plans import keep_approved
from apps.review.suites import sealed_bees, without_secrets
from apps.skills.models import SkillVersion
from apps.swarm.pipeline import Pipeline

_OF_A_SKILL = ("name", "version", "text", "state", "is_written", "model")


class _Inheritance(Pipeline):
    """Makes the cells that the files would have come from, already finished."""

    def need(self, kind: str, subject: str, basis: str) -> Cell:
        cell = super().need(kind, subject, basis)
        if cell.status != Cell.Status.DONE:
            finish(cell)
        return cell


@transaction.atomic
def copy_app(*, source: Project, by: User) -> Project:
    """The gate checks the copy afresh, and then its owner reads it and publishes it like any other."""
    source = get_object_or_404(listed(), id=source.id)
    written: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    with in_projects(source.id):
        release = get_object_or_404(Hive.objects, kind=Hive.Kind.LIVE).release
        whole = release.files()
        given = without_secrets(whole, sealed_bees(whole))
        for path, skill, model in release.artifacts.values_list("path", "skill", "model"):
            if path in given:
                written[skill, model][path] = given[path]
        skills = list(SkillVersion.objects.filter(state=SkillVersion.State.IN_USE).values(*_OF_A_SKILL))
    project = create_project(goal=source.goal, by=by)
    project.name = source.name
    project.save(update_fields=["name"])
    with changing(project):
        # Its writers have no part in the copy, so only their Skills and models are kept.
        for (skill, model), files in written.items():
            adopt(project, files, Provenance(None, skill, model, Artifact.Origin.COPIED))
        SkillVersion.objects.bulk_create(SkillVersion(project=project, **fields) for fields in skills)
        record(project, "project.copied", actor=by, source=source.slug, hash=release.content_hash)
        pipeline = _Inheritance(project)
        keep_approved(pipeline.need(Cell.Kind.PLAN, "", digest(project.goal)), working_files())
        pipeline.advance()
        pipeline.need(Cell.Kind.REVIEW, "", pipeline.approved)
        record(project, "cells.inherited", cells=[cell.label for cell in pipeline.cells.values()])
        # Nobody worked on them here, so they say nothing about anyone's pace.
        Cell.objects.update(opened=None, finished=None)
    return project
