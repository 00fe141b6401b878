"""Decisions about what a council remembers, and about its edits of itself."""

from typing import Any

from django import forms
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Act, number, words
from apps.beekeeping.acts.councils import OfCouncil
from apps.councils.amendments import decide_patch, judge_patch
from apps.councils.drivers import package_of
from apps.councils.models import COUNCIL, Run
from apps.councils.remembering import teach
from apps.memory.recollections import forget_recollection
from apps.projects.changes import Refused
from apps.projects.models import Project


class OfCharter(OfCouncil):
    def destination(self, project: Project) -> str:
        return reverse("council_charter", args=[project.slug, self.run.id])


class TeachCouncil(OfCharter):
    """Add `words` to one of a council's lasting memories, even one that its seats can only read."""

    done = _("It is kept for this council's seats.")
    reason = None  # type: ignore[assignment]
    identity = forms.CharField(max_length=80)
    words = words()

    def act_on(self, run: Run, by: User, **given: Any) -> None:
        if run.kind != COUNCIL:
            raise Refused(gettext("This council keeps no such memory. Choose one from its list."))
        teach(run=run, package=package_of(run), by=by, **given)


class ForgetCouncilNote(OfCharter):
    """Delete one of the councils' lasting memories, and so keep it out of other runs."""

    done = _("That is forgotten, and will be in no later run.")
    reason = None  # type: ignore[assignment]
    note = number()

    def act_on(self, run: Run, by: User, **given: Any) -> None:
        forget_recollection(project=run.project, by=by, **given)


class JudgePatch(OfCharter):
    """Try a seat's patch on held-out cases. `seq` is its place in the journal. `words` is the cases.

    Each is a line: `question => answer`.
    """

    done = _("The edit is being judged.")
    reason = None  # type: ignore[assignment]
    seq = number()
    filler = forms.ChoiceField(choices=Run.Filler.choices[:2], initial="cards")
    words = words()

    def act_on(self, run: Run, by: User, **given: Any) -> None:
        judge_patch(run=run, by=by, cases=given.pop("words"), **given)


class DecidePatch(OfCharter):
    """Adopt a patch that has passed its evaluation, or turn one down."""

    done = _("Your decision is kept.")
    seq = number()
    adopt = forms.TypedChoiceField(choices=[("yes", "yes"), ("no", "no")], coerce=lambda said: said == "yes")

    def act_on(self, run: Run, by: User, **given: Any) -> None:
        decide_patch(run=run, by=by, **given)


ACTS: dict[str, type[Act]] = {
    "teach_council": TeachCouncil,
    "forget_council_note": ForgetCouncilNote,
    "judge_patch": JudgePatch,
    "decide_patch": DecidePatch,
}
