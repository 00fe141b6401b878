"""Fills a site around a real project. These rows are made in bulk, so their registries would not verify."""

import json
import random
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from apps.accounts.models import User
from apps.cells.models import Answer, Card, Cell
from apps.dashboard.standings import catch_up
from apps.governance.models import Decision
from apps.moderation.models import Report
from apps.projects.models import Membership, Project
from apps.projects.scope import across_projects
from apps.registry.models import Body, Entry

WORDS = [
    "club",
    "rota",
    "quiz",
    "shop",
    "league",
    "garden",
    "recipes",
    "lending",
    "choir",
    "hiking",
    "invoices",
    "家庭",
    "账本",
]
_chance = random.Random(0)


def _work(project, people, count):
    """Cells, each with an answer and two registry entries, and a decision for every tenth."""
    now, first = timezone.now(), Entry.objects.filter(chain=project.id).count() + 1
    is_real = first > 1
    card = Card.objects.create(project=project, role="builder", bases={}, text="x" * 8000, digest=f"bulk{first}")
    cells, answers, entries = [], [], []
    for number in range(count):
        by, model, age = _chance.choice(people), _chance.choice(WORDS), timedelta(minutes=_chance.randrange(10_000))
        state = {"status": "done", "opened": now - age - timedelta(minutes=5), "finished": now - age}
        if not is_real and number % 5 == 0:
            state = {"status": "open", "held_until": now + timedelta(hours=1) if number % 25 == 0 else None}
        kind, subject = ("bee", "tests")[number % 2], f"Part{first + number}Bee"
        cells.append(Cell(project=project, kind=kind, subject=subject, worker=by, model=model, **state))
        answers.append(Answer(project=project, card=card, by=by, model=model, text="x" * 2000, status="accepted"))
        entries += [
            ("answer.submitted", {"actor": by.id, "role": "builder", "model": model}),
            ("cell.checked", {"actor": None, "cell": f"{kind} {subject}", "status": "done"}),
        ]
    Cell.objects.bulk_create(cells)
    Answer.objects.bulk_create(answers)
    Decision.objects.bulk_create(Decision(project=project, kind="cell.reopened", by=people[0]) for _each in cells[::10])
    hashes = dict.fromkeys(["body_hash", "previous", "hash"], "0" * 64) | {"signature": "0" * 128}
    rows = Entry.objects.bulk_create(
        Entry(chain=project.id, number=number, kind=kind, at=now, **hashes)
        for number, (kind, _facts) in enumerate(entries, first)
    )
    Body.objects.bulk_create(
        Body(entry=row, text=json.dumps(facts, separators=(",", ":")))
        for row, (_kind, facts) in zip(rows, entries, strict=True)
    )


def _people(count):
    first = User.objects.count()
    return User.objects.bulk_create(User(username=f"person{first + number}") for number in range(count))


@transaction.atomic
def add_projects(count, owner):
    """Of 50 cells each. Half are public, a tenth ask to be, and `owner` owns three in ten."""
    people = _people(count + 5)
    with across_projects():
        for number in range(Project.objects.count(), Project.objects.count() + count):
            goal = " ".join(_chance.choices(WORDS, k=20))
            listing = "public" if number % 2 else "requested" if number % 10 == 0 else "private"
            project = Project.objects.create(slug=f"bulk-{number}", name=goal[:30], goal=goal, listing=listing)
            team = _chance.sample(people, 5)
            team[0] = owner if number % 10 < 3 else team[0]
            Membership.objects.bulk_create(
                Membership(project=project, user=each, role="member" if place else "owner")
                for place, each in enumerate(team)
            )
            _work(project, team, 50)
            if number % 10 == 1:
                Report.objects.create(project=project, kind="other", text=goal)
    catch_up(Project.objects.all(), count + 10)


@transaction.atomic
def enlarge(project, cells):
    """With a volunteer for every ten."""
    with across_projects():
        people = _people(cells // 10)
        Membership.objects.bulk_create(Membership(project=project, user=each, role="volunteer") for each in people)
        _work(project, people, cells)
    Project.objects.filter(id=project.id).update(is_stale=True)
    catch_up(Project.objects.all(), 10)
