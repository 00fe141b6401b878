"""A disputed test, and the ruling that sends either it or the Bee back. Call these inside `changing`."""

from apps.cells.lifecycle import reopen
from apps.cells.models import Cell
from apps.cells.parts import files_for
from apps.formats.app import App
from apps.formats.files import Json
from apps.formats.sentences import case_sentence
from apps.formats.text import legible
from apps.projects.changes import record
from apps.review.models import Dispute
from apps.review.suites import named_in, visible_tests
from apps.wording import in_english


@in_english()
def open_dispute(cell: Cell, app: App, statement: Json) -> None:
    named = [test for test in visible_tests(app, cell) if legible(test["description"]) == statement["test"]]
    sentence = legible(case_sentence(app.contracts[cell.subject], named[0])) if named else statement["test"]
    Dispute.objects.create(
        project=cell.project, cell=cell, test=statement["test"], sentence=sentence, reason=statement["reason"]
    )
    record(cell.project, "dispute.opened", bee=cell.subject)


def pending_disputes() -> list[Dispute]:
    found = Dispute.objects.filter(upheld=None, cell__status=Cell.Status.DISPUTED).select_related("cell").order_by("id")
    return list({dispute.cell_id: dispute for dispute in found}.values())


def settle(dispute: Dispute, *, test_is_wrong: bool, reason: str) -> None:
    dispute.upheld = test_is_wrong
    dispute.save()
    cell = dispute.cell
    record(cell.project, "dispute.settled", bee=cell.subject, upheld=test_is_wrong)
    if not test_is_wrong:
        # The failures stand, so that disputing cannot go on for ever.
        failures = cell.failures
        reopen(cell, f"The test “{dispute.test}” was disputed and ruled correct, so the Bee must pass it. {reason}")
        cell.failures = failures
        cell.save()
        return
    others = [test for test in cell.extra_tests if legible(test["description"]) != dispute.test]
    if len(others) == len(cell.extra_tests):
        tests = Cell.objects.get(kind=Cell.Kind.TESTS, subject=cell.subject)
        named = named_in(f"“{dispute.test}”", files_for([cell]), cell.subject) or ["A property, or the reference,"]
        reopen(tests, f"{named[0]} was disputed, and ruled wrong. Correct or remove it. {reason}")
    cell.extra_tests, cell.feedback = others, []
    reopen(cell)
