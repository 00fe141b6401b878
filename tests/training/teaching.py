"""Uses a project's page of Skills as its owner would."""

from django.core.files.uploadedfile import SimpleUploadedFile

from apps.skills.library import shipped
from apps.skills.models import SkillVersion
from apps.swarm import verdicts
from tests.skills.samples import RULE
from tests.swarm.building import Page, edited

ADVICE = "Measure twice."
NEEDS_DARTS = edited("plan.json", knowHow={"darts-scoring": "How a game of 501 is scored"})
WRITTEN = {"skill.json": {"description": "Use when: scoring darts", "points": [RULE, "A bull is 50.", "Three a turn."]}}


def improved(name, advice=ADVICE):
    return f"{shipped()[name].text}- {advice}\n"


def url_of(build):
    return f"{build.admin_url.removesuffix('change/')}skills/"


def upload(build, content):
    file = SimpleUploadedFile("SKILL.md", content.encode(errors="replace") if isinstance(content, str) else content)
    return Page(build.client.post(url_of(build), {"act": "upload", "file": file}, follow=True))


def press(build, act, **typed):
    """Presses a button that the page really shows."""
    response = build.client.post(url_of(build), build.page(url_of(build)).press_for(act=act) | typed)
    verdicts.inspect_all()
    return response


def states(build):
    return [each.state for each in build.rows(SkillVersion)]
