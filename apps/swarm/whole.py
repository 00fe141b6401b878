"""An app as a whole: the gate's job for it, what that found, and the files that its Hives run."""

from django.db.models import QuerySet

from apps.beehub.artifacts import digest
from apps.cells.models import Cell
from apps.cells.parts import working_files
from apps.formats.app import App
from apps.formats.files import Files, Json, of_kinds
from apps.gate.job import Job
from apps.gate.memory import gate_hash
from apps.hives.models import Hive, Release
from apps.review.golden import golden_files
from apps.review.models import Inspection
from apps.review.suites import suites_for
from apps.swarm.ways import messages_for


def whole_job(files: Files) -> Job:
    """The gate's job for the whole app, beside the live version and what was approved of earlier ones."""
    return {
        "stage": "whole",
        "files": {**files, **golden_files(digest(files))},
        "earlier": of_kinds(files_of(Hive.Kind.LIVE), "plan", "app", "honey", "dance", "contract", "bee", "language"),
        "suites": suites_for(App.parse(files)),
    }


def subject_of(job: Job) -> str:
    """What the result of a job for the whole app is kept under."""
    return digest([job, gate_hash()])


def whole_results(files: Files) -> list[Json]:
    """What the gate found of these files as a whole, if it has run on them."""
    if live := Release.objects.filter(id__in=release_of(Hive.Kind.LIVE), content_hash=digest(files)).first():
        return list(live.checks)
    results = Inspection.objects.filter(subject=subject_of(whole_job(files))).values_list("results", flat=True).first()
    return list(results[0]) if results else []


def failures_to_repair() -> list[str]:
    return messages_for(whole_results(working_files()), Cell.Kind.REPAIR)


def files_of(kind: str) -> dict[str, str]:
    """Of the release that this kind of Hive is running."""
    release = Release.objects.filter(id__in=release_of(kind)).defer("checks").first()
    return release.files() if release else {}


def release_of(kind: str) -> QuerySet[Hive, Json]:
    return Hive.objects.filter(kind=kind).values("release")
