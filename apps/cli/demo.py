"""Builds the demo apps by replaying recorded model answers through the real cards, reader and gate."""

import json
from collections.abc import Callable
from pathlib import Path

import click
from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.owner import site_owner
from apps.cells.models import Answer
from apps.cells.parts import working_files
from apps.cli.scripted.running import run_scripts
from apps.cli.teams import build_teams
from apps.moderation.listings import ask_to_list
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.releases.publishing import publish_release
from apps.review.approvals import approve_plan
from apps.review.plans import plan_hash
from apps.swarm.answers import submit_answer
from apps.swarm.cards import card_holding
from apps.swarm.founding import start_project
from apps.swarm.pipeline import advance
from apps.swarm.progress import Progress
from apps.swarm.verdicts import inspect_all

RECORDINGS = Path(__file__).parent / "recordings"


def replay(folder: Path) -> Project:
    """Carries on from wherever an earlier, interrupted replay stopped."""
    recording, owner = json.loads((folder / "recording.json").read_text("utf-8")), site_owner()
    project = Project.objects.filter(slug=folder.name).first()
    project = project or start_project(goal=recording["goal"], by=owner, slug=folder.name, is_replay=True)
    answers = sorted(folder.glob("*.txt"))
    while project.is_replay and not (progress := Progress(project)).live:
        with in_projects(project.id):
            given, files = Answer.objects.count(), working_files()
        if progress.checking:
            inspect_all()
        elif progress.next.code == "approve" and progress.plan:
            approve_plan(project=project, by=owner, approved_hash=plan_hash(progress.plan, files))
            advance(project)
        elif release := progress.unpublished:
            publish_release(
                release=release, by=owner, approved_hash=release.content_hash, audience=Project.Audience.VISITOR
            )
            ask_to_list(project=project, by=owner)
        elif given < len(answers) and (card := card_holding(project, recording["cards"][given])):
            submit_answer(card=card, by=owner, text=answers[given].read_text("utf-8"), model=recording["model"])
        else:
            message = _("The recording of “%(name)s” does not pass the gate. Use `waggle serve`, and report this.")
            raise click.ClickException(message % {"name": folder.name})
    return project


def build_demos() -> list[str]:
    paths = []
    for folder in sorted(RECORDINGS.iterdir()):
        if not Project.objects.filter(slug=folder.name).exists():
            click.echo(_("Building “%(name)s” from recorded answers…") % {"name": folder.name})
        if replay(folder).is_replay:
            paths.append(reverse("live", args=[folder.name]))
    return [*paths, *build_teams()]


def scripts() -> Callable[[str], None] | None:
    if settings.ACCOUNT_SIGNUP_ENABLED:
        return run_scripts
    click.echo(_("The scripted contributors are guests, and this site is closed to sign-ups. They are left out."))
    return None
