"""Gives a running server a project that has a preview and a live app, without the minutes that building one takes."""

import json
import secrets
import subprocess
import sys

from django.conf import settings
from django.contrib.sessions.models import Session

from apps.accounts.models import User
from apps.beehub.models import Artifact
from apps.hives.models import Hive
from apps.hives.releases import start_hive
from apps.hives.takes import kept_by
from apps.projects.changes import changing
from apps.projects.models import Membership, Project
from apps.projects.scope import in_projects
from apps.swarm.founding import import_app, start_project
from tests.apps import sample
from tests.gate.written import check_as_written
from tests.server import ROOT
from tests.swarm.building import client_of


def inside(server, function, *arguments):
    """Calls a function of the tests on the server's database."""
    name = function.__name__
    code = f"import json, {function.__module__} as m; print(json.dumps(m.{name}(*{arguments!r})))"
    words = [sys.executable, "manage.py", "shell", "--no-imports", "--settings=config.settings", "-c", code]
    environment = server.environment | {"WAGGLE_DATA": str(server.data)}
    return json.loads(subprocess.run(words, cwd=ROOT, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def found_project(name="tasks"):
    slug = f"{name}-{secrets.token_hex(4)}"
    clients = {role: client_of(f"{role}-{slug}") for role in ("owner", "member", "stranger")}
    owner, member = (User.objects.get(username=f"{role}-{slug}") for role in ("owner", "member"))
    project = start_project(goal="Tasks", by=owner, slug=slug)
    files = sample(name)
    release = import_app(files=files, checks=check_as_written(files), slug=slug, by=owner)
    with changing(project):
        Membership.objects.create(project=project, user=member, role="member")
        Artifact.objects.update(skill="builder 1")
        start_hive(release, Hive.Kind.PREVIEW)
    clients["leaving"] = client_of(owner.username)
    sessions = {role: client.cookies[settings.SESSION_COOKIE_NAME].value for role, client in clients.items()}
    return {"slug": slug, "id": str(project.id), "sessions": sessions}


def sign_out_and_read_takes(slug, session):
    Session.objects.get(pk=session).delete()
    with in_projects(Project.objects.get(slug=slug).id):
        return kept_by(Hive.objects.get(kind=Hive.Kind.PREVIEW))
