"""What the gate found of a release, and the page on which an owner reviews its tests."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from apps.beehub.models import Artifact
from apps.cells.models import Cell
from apps.formats import sentences
from apps.formats.app import App
from apps.formats.files import Json, of_kinds
from apps.formats.text import legible
from apps.gate.golden import take_sentence
from apps.gate.report import caught_by, report_on
from apps.gate.results import Check
from apps.hives.models import Release
from apps.hives.programs import compiled
from apps.projects.access import owned_by
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.review.golden import departures, preview_takes
from apps.review.independence import plain_name, remembering_both
from apps.review.models import Inspection
from apps.review.suites import SUITE, hidden_tests
from apps.wording.stored import translated, translated_if_ours

_MOST_CAUGHT = 12


def facts_about(release: Release, kind: str, target: str) -> Json:
    return next((each["facts"] for each in release.checks if (each["kind"], each["target"]) == (kind, target)), {})


def example_gaps(release: Release) -> list[str]:
    return [gap for check in release.checks if "dance_mutants" in check["facts"] for gap in check["gaps"]]


def _independence(release: Release) -> str:
    """How far apart the writers of the tests and of the code really were."""
    artifacts = list(release.artifacts.defer("text"))
    given = {each.path for each in artifacts if not each.skill}
    if given and not release.project.is_library:
        return _("Its files were imported, so Waggle does not know who wrote the tests or the code.")
    if of_kinds(dict.fromkeys(given, ""), "tests"):
        return _("Tests came with it when it was launched, before any of its code was written.")
    testers, builders = (
        [each for each in artifacts if each.skill.partition(" ")[0] == role] for role in ("tester", "builder")
    )
    if not testers:
        return _("It has no separate logic to test, so the examples are its only tests.")
    code = {each.path.rpartition("/")[0]: each for each in builders}
    pairs = [(tests, code[bee]) for tests in testers if (bee := tests.path.rpartition("/")[0]) in code]
    is_reused, pairs = bool(pairs), [pair for pair in pairs if pair[0].origin != Artifact.Origin.REUSED]
    if is_reused and not pairs:
        return _("Its tests came from BeeHub, where they were written for another app.")
    if any(each.contributor_id is None for pair in pairs for each in pair):
        return _("It is a copy, or one of its writers has gone, so Waggle cannot say who wrote the tests and code.")
    if remembering_both() & {(bee.contributor_id, bee.path.split("/")[1]) for _tests, bee in pairs}:
        return _(
            "One person’s agent was given both the tests and the code to write, and remembers what it wrote. "
            "The tests are therefore not an independent check of the code."
        )
    alone = [
        {plain_name(tests.model), plain_name(bee.model)}
        for tests, bee in pairs
        if tests.contributor_id == bee.contributor_id
    ]
    if not alone:
        return _("Its tests and its code were handed in by different people.")
    if all(len(models - {""}) == 2 for models in alone):
        return _("One person handed in its tests and its code, and named a different AI for each.")
    return _("One person handed in its tests and its code, on separate cards. The same AI may have written both.")


def _mended(release: Release, caught: list[str]) -> list[str]:
    """What the gate sent back while this release was being built. A file in the wrong form is not worth telling."""
    earlier = Release.objects.filter(number__lt=release.number).order_by("number").values("created").last()
    visits = Inspection.objects.filter(started__lte=release.created, results__isnull=False)
    visits = visits.filter(started__gt=earlier["created"]) if earlier else visits
    results = visits.order_by("id").values_list("results", flat=True)
    checks = [Check(**each) for jobs in results for job in jobs or () for each in job if each["kind"] != "format"]
    found = caught_by(check for check in checks if check.findings or check.kind == "example")
    return [each for each in found if each not in caught][-_MOST_CAUGHT:]


def checks_context(release: Release, app: App, *, on_preview: bool) -> Json:
    # Once it is live, its differences from what was approved have been accepted.
    changed = departures(release)
    report = report_on([Check(**each) for each in release.checks if each not in changed])
    differences = [translated(said) for check in changed for said in check["findings"]]
    takes = preview_takes(release) if on_preview else []
    return {
        **asdict(report),
        "mended": _mended(release, report.caught + differences),
        "departures": differences if on_preview else [],
        "wants_examples": bool(example_gaps(release)),
        "has_tests": bool(app.contracts),
        "independence": _independence(release),
        "takes": len(takes),
        "done": legible([_as_done(app, take) for take in takes if take.get("fromBrowser")]),
    }


def _as_done(app: App, take: Json) -> str:
    if refusal := take["then"]["refusal"]:
        return _("%(take)s was refused: “%(why)s”") % {
            "take": take_sentence(app, take),
            "why": translated_if_ours(refusal),
        }
    return take_sentence(app, take)


def _versions(bees: Sequence[str]) -> dict[str, list[Json]]:
    """By Bee, each form in which its suite has reached a release, the newest first."""
    found: dict[str, dict[frozenset[int], Json]] = {bee: {} for bee in bees}
    owners = {f"bees/{bee}/{leaf}": bee for bee in bees for leaf in SUITE}
    for release in reversed(Release.objects.order_by("-number")[:20]):
        suites: dict[str, list[Artifact]] = defaultdict(list)
        for file in release.artifacts.filter(path__in=owners).defer("text").order_by("id"):
            suites[owners[file.path]].append(file)
        for bee, files in suites.items():
            measured = facts_about(release, "mutation", bee) | facts_about(release, "suite", bee)
            newest = {"model": files[-1].model, "created": files[-1].created}
            found[bee][frozenset(each.id for each in files)] = measured | newest
    return {
        bee: [version | {"number": number} for number, version in enumerate(forms.values(), 1)][::-1]
        for bee, forms in found.items()
    }


def described_suites(release: Release, app: App, bees: Sequence[str]) -> list[Json]:
    versions = _versions(bees)
    done = {*Cell.objects.filter(kind=Cell.Kind.TESTS, status=Cell.Status.DONE).values_list("subject", flat=True)}
    return [_suite(release, app, bee) | {"versions": versions[bee], "can_return": bee in done} for bee in bees]


def _suite(release: Release, app: App, bee: str) -> Json:
    tests, contract = app.all("tests")[bee]["examples"], app.contracts[bee]
    hidden = hidden_tests(tests)
    return {
        "bee": bee,
        "title": legible(contract["description"]),
        "rules": legible(contract.get("rules", [])),
        "tests": legible(
            [sentences.case_sentence(contract, each) for at, each in enumerate(tests) if at not in hidden]
        ),
        "hidden": len(hidden),
        "properties": legible(facts_about(release, "properties", bee).get("rules", [])),
        "questions": len(facts_about(release, "mutation", bee).get("questions", [])),
    }


@require_safe
def tests_page(request: HttpRequest, project_id: UUID) -> HttpResponse:
    project = get_object_or_404(owned_by(request.user), id=project_id)
    with in_projects(project.id):
        release = Release.objects.order_by("number").last()
        app = compiled(project.id, release.id).app if release else App()
        suites = described_suites(release, app, list(app.contracts)) if release else []
    context = {"title": _("Tests"), "project": project, "suites": suites, "choices": Project.Independence.choices}
    return render(request, "beekeeping/tests.html", context)
