"""A seat's patch in a project: judged on the owner's held-out cases, decided by the owner, and kept in a lineage.

Call these with the project in scope. A lineage has one patch under judgement at a time, so its head stays put.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.conf import settings
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.councils.drivers import package_of
from apps.councils.models import COUNCIL, OWNER, Amendment, Run
from apps.councils.runs import MOST_SITTING, council_of, journal_of, stop_run, store_run
from apps.deliberation.council import Council
from apps.deliberation.journal import PATCH, Entry
from apps.deliberation.judging import Case, read_cases, scores_of, standard_of
from apps.deliberation.lineage import Lineage, Record, Score, design_id
from apps.deliberation.memories import Note, lasting, watermarks
from apps.deliberation.package import Package, read_package
from apps.deliberation.patches import Patch, PatchRefused, apply_patch, read_patch
from apps.formats.text import legible, shortened
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.memory.recollections import as_notes, keep, kept_in
from apps.projects.access import require_owner
from apps.projects.changes import Refused, changing
from apps.projects.models import Project
from apps.projects.scope import in_projects

LEDGER = "eval-ledger"
"""A lasting memory of this name is told each verdict."""


class Result(NamedTuple):
    before: dict[str, Score]
    after: dict[str, Score]
    passes: bool


def proposals_in(run: Run) -> list[Entry]:
    return [entry for entry in journal_of(run) if entry.kind == PATCH] if run.kind == COUNCIL else []


def _origin(package: Package) -> str:
    made = Amendment.objects.filter(content_id=package.content_id, is_adopted=True)
    return made.values_list("origin", flat=True).first() or package.content_id


def amendments_of(package: Package) -> QuerySet[Amendment]:
    return Amendment.objects.filter(origin=_origin(package)).defer("base", "files")


def lineage_of(package: Package) -> Lineage:
    return Lineage(Record.model_validate(each) for amendment in amendments_of(package) for each in amendment.records)


def as_adopted(project: Project, package: Package) -> Package:
    """The head of its lineage in that project."""
    with in_projects(project.id):
        head = amendments_of(package).filter(is_adopted=True).last()
        return read_package(head.files) if head else package


def _marks(project: Project, package: Package, *learned: Note) -> dict[str, str]:
    return watermarks(package, [*as_notes(kept_in(project, lasting(package).values())), *learned])


@contextmanager
def _deciding(run: Run, by: User, seq: int) -> Iterator[Patch]:
    with changing(run.project):
        require_owner(by, run.project)
        found = next((each for each in proposals_in(run) if each.seq == seq and not each.data["refused"]), None)
        if not found:
            raise Refused(_("This council has proposed no such edit. Choose one from its list."))
        try:
            yield read_patch(found.data["patch"])
        except PatchRefused as refusal:
            raise Refused(str(refusal)) from None


def judge_patch(*, run: Run, by: User, seq: int, cases: str, filler: str) -> None:
    """Applies it to the head, and opens its trials. Only the owner can read or answer those."""
    project = run.project
    with _deciding(run, by, seq) as patch:
        base = as_adopted(project, package_of(run))
        if Amendment.objects.filter(run=run, seq=seq).exists():
            raise Refused(_("That edit has gone to be judged already. Look at where it stands."))
        if other := amendments_of(base).filter(is_adopted=None).first():
            raise Refused(_("An edit from council %(n)d is being judged. Decide that one first.") % {"n": other.run_id})
        candidate, learned = apply_patch(base, patch, _marks(project, base))
        lineage_of(base).require_new(design_id(candidate, _marks(project, candidate, *learned)))
        held_out = read_cases(legible(cases), candidate, patch)
        if Run.objects.filter(ended=None).count() + 2 * len(held_out) > MOST_SITTING:
            problem = _(
                "Judging takes %(n)d councils, and at most %(most)d can sit. Stop some, or use the command line."
            )
            raise Refused(problem % {"n": 2 * len(held_out), "most": MOST_SITTING})
        chosen = {
            "filler": filler,
            "readers": Run.Readers.OWNER,
            "most_calls": run.most_calls,
            "most_tokens": run.most_tokens,
        }
        trials = [
            store_run(
                project=project,
                by=by,
                council=Council.open(package, case.question, council_of(run).policy, author=OWNER, trial=True),
                name=name % {"name": shortened(run.name, 60)},
                files=package.files,
                **chosen,
            ).id
            for package, name in ((base, _("%(name)s, before the edit")), (candidate, _("%(name)s, after the edit")))
            for case in held_out
        ]
        files = {"base": base.files, "files": candidate.files, "content_id": candidate.content_id}
        Amendment.objects.create(
            project=project, run=run, seq=seq, origin=_origin(base), cases=held_out, trials=trials, **files
        )


def trials_of(amendment: Amendment) -> list[Run]:
    return list(Run.objects.filter(id__in=amendment.trials).select_related("project").order_by("id"))


def result_of(amendment: Amendment) -> Result | None:
    """None until every trial has run its course. One that was stopped, or met a cap, shows nothing."""
    trials, cases = trials_of(amendment), [Case(*each) for each in amendment.cases]
    if not all(each.ending and not each.ending["reason"] for each in trials):
        return None
    councils, base = [council_of(each) for each in trials], read_package(amendment.base)
    before = scores_of(base, cases, councils[: len(cases)])
    after = scores_of(read_package(amendment.files), cases, councils[len(cases) :])
    return Result(before, after, standard_of(base).is_met(before, after))


def decide_patch(*, run: Run, by: User, seq: int, adopt: bool, reason: str = "") -> None:
    """Turning down a patch whose trials have no result calls them off, and leaves no record of it."""
    project = run.project
    with _deciding(run, by, seq) as patch:
        if not (amendment := Amendment.objects.filter(run=run, seq=seq, is_adopted=None).first()):
            raise Refused(_("That edit is not being judged. Look at where it stands."))
        result = result_of(amendment)
        if adopt and not (result and result.passes):
            raise Refused(_("Only an edit that has passed the constitution's evaluation can be adopted."))
        kind = Decision.Kind.COUNCIL_ALLOWED if adopt else Decision.Kind.COUNCIL_REFUSED
        decide(project, kind, f"{run.id}.{seq}", by=by, reason=reason)
        if result:
            _settle(amendment, patch, result, adopt=adopt)
            return
        for trial in trials_of(amendment):
            stop_run(run=trial, by=by)
        amendment.delete()


def _settle(amendment: Amendment, patch: Patch, result: Result, *, adopt: bool) -> None:
    run, project, base = amendment.run, amendment.project, read_package(amendment.base)
    (candidate, learned), lineage = apply_patch(base, patch), lineage_of(base)
    known, refs = len(lineage.records), [f"council/{each}" for each in (run.id, *amendment.trials)]
    lineage.enter_base(base, _marks(project, base), result.before)
    lineage.enter(candidate, _marks(project, candidate, *learned), result.after, patch, refs, accepted=adopt)
    amendment.records, amendment.is_adopted = [each.as_json() for each in lineage.records.values()][known:], adopt
    amendment.save()
    notes = learned if adopt else []
    if ledger := lasting(base).get(LEDGER):
        scores = ", ".join(
            f"{name} {result.before[name].value:g} to {each.value:g}" for name, each in result.after.items()
        )
        verdict = f"{'Adopted' if adopt else 'Rejected'} ({scores}): {shortened(legible(patch.rationale), 300)}"
        notes = [*notes, Note(ledger, "outcome", verdict)]
    for note in notes if settings.MEMORY else []:
        keep(project, note._replace(text=legible(note.text)), readers=run.readers)
