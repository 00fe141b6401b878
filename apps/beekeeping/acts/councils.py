"""Decisions about councils."""

from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.acts.base import Act, Reasoned, number, words
from apps.councils import matters
from apps.councils.approvals import decide_approval
from apps.councils.models import Run
from apps.councils.piloting import go_on
from apps.councils.runs import stop_run
from apps.deliberation.approval import SCOPES
from apps.governance.decisions import decide
from apps.governance.models import Decision
from apps.projects.changes import Refused
from apps.projects.models import Project


class AskCouncil(Act):
    """Ask a council to choose between plans, to rule on a dispute, or to diagnose a stuck cell.

    `about` is the id of the dispute or the cell. For `plans`, `words` holds the other plans, one on each line.
    """

    done = _("The council is sitting.")
    matter = forms.ChoiceField(choices=[(each, each) for each in (matters.PLANS, matters.DISPUTE, matters.STUCK)])
    about = forms.IntegerField(min_value=1, max_value=2**62, required=False)
    filler = forms.ChoiceField(choices=Run.Filler.choices[:2], initial="cards")
    words = words()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        self.run = matters.ask_about(project=project, by=by, kind=given.pop("matter"), **given)

    def destination(self, project: Project) -> str:
        return self.run.get_absolute_url()


class OfCouncil(Reasoned):
    council = number()

    def perform(self, project: Project, by: User, **given: Any) -> None:
        if not (run := Run.objects.filter(id=given.pop("council")).select_related("project").first()):
            raise Refused(gettext("This project has no such council. Choose one from its list."))
        self.run = run
        self.act_on(run, by, **given)

    def act_on(self, run: Run, by: User, **given: Any) -> None:
        raise NotImplementedError

    def destination(self, project: Project) -> str:
        return self.run.get_absolute_url()


class ApplyCouncil(OfCouncil):
    """Do what a council chose, if what it was asked about has not changed."""

    done = _("The council's choice is applied.")

    def act_on(self, run: Run, by: User, **given: Any) -> None:
        matters.apply_choice(run=run, by=by, **given)

    def destination(self, project: Project) -> str:
        return Act.destination(self, project)


class AnswerCouncil(OfCouncil):
    """Allow or refuse what a seat has asked to do. `request` is its `seq` in the journal.

    With a `scope`, the answer also holds for the same `action` again, or for its whole `resource`.
    """

    done = _("The council has your answer.")
    request = number()
    approved = forms.TypedChoiceField(choices=[("yes", "yes"), ("no", "no")], coerce=lambda said: said == "yes")
    scope = forms.ChoiceField(choices=[(each, each) for each in SCOPES], required=False)

    def act_on(self, run: Run, by: User, **given: Any) -> None:
        decide_approval(run=run, by=by, **given)


class StopCouncil(OfCouncil):
    """End a council, with no answer. Its journal stays."""

    done = _("The council has ended.")

    def act_on(self, run: Run, by: User, **given: Any) -> None:
        if not run.ended:
            decide(run.project, Decision.Kind.COUNCIL_STOPPED, str(run.id), by=by, **given)
            stop_run(run=run, by=by)


class ResumeCouncil(OfCouncil):
    """Have Autopilot go on with a council's turns, after it has stopped."""

    done = _("Autopilot goes on with the council.")

    def act_on(self, run: Run, by: User, **given: Any) -> None:
        if run.trouble:
            decide(run.project, Decision.Kind.AUTOPILOT_RESUMED, f"council {run.id}", by=by, **given)
            go_on(run=run, by=by)


ACTS: dict[str, type[Act]] = {
    "ask_council": AskCouncil,
    "apply_council": ApplyCouncil,
    "answer_council": AnswerCouncil,
    "stop_council": StopCouncil,
    "resume_council": ResumeCouncil,
}
