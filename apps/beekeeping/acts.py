"""The buttons on a project's page. Each is a form that calls one service."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.beekeeping.checked import example_gaps, facts_about
from apps.hives.models import Release
from apps.projects.access import signed_in
from apps.projects.changes import Refused, changing
from apps.projects.models import MAX_GOAL_LENGTH, Project
from apps.releases.publishing import publish_release, undo_release
from apps.review import approvals, golden
from apps.review.examples import remove_example, write_example
from apps.review.independence import set_independence
from apps.swarm.pipeline import advance
from apps.swarm.progress import Progress
from apps.swarm.repairs import dismiss_faults, repair_faults


def _words() -> forms.CharField:
    too_long = _("That is longer than 2,000 characters. Say it more briefly, or in two goes.")
    return forms.CharField(max_length=MAX_GOAL_LENGTH, required=False, error_messages={"max_length": too_long})


def _number() -> forms.IntegerField:
    return forms.IntegerField(min_value=1, max_value=2**31 - 1)


def _said(posted: Any) -> str:
    """The owner's replies to the Scout's questions, and their own words."""
    pairs = zip(posted.getlist("question"), posted.getlist("reply"), strict=False)
    replies = [f"{question} — {reply.strip()}" for question, reply in pairs if reply.strip()]
    return "\n".join([*replies, posted.get("words", "")]).replace("\0", "").strip()


class Act(forms.Form):
    done: Any
    """What the owner is told afterwards."""
    leads_to = "bee_for"

    def perform(self, project: Project, by: User) -> None:
        raise NotImplementedError

    def carry_out(self, project: Project, by: User) -> None:
        """One transaction, so that nobody meets a project whose act is done and whose next cell is not open."""
        with changing(project):
            self.perform(project, by)
            advance(project)


class Approve(Act):
    done = _("The plan is approved. Now the building starts.")
    hash = forms.CharField()

    def perform(self, project: Project, by: User) -> None:
        if _said(self.data):
            raise Refused(gettext("You wrote something. Send the plan back with your words, or clear them to approve."))
        approvals.approve_plan(project=project, by=by, approved_hash=self.cleaned_data["hash"])


class Correct(Act):
    done = _("Your words are on a new card for the Scout.")

    def perform(self, project: Project, by: User) -> None:
        if not (words := _said(self.data)):
            raise Refused(gettext("Say what should be different first."))
        if len(words) > 2 * MAX_GOAL_LENGTH:
            raise Refused(gettext("That is longer than 4,000 characters. Say it more briefly, or in two goes."))
        approvals.correct_plan(project=project, by=by, words=words)


class Withdraw(Act):
    done = _("The plan is as you last approved it.")
    leads_to = "project"

    def perform(self, project: Project, by: User) -> None:
        approvals.withdraw_change(project=project, by=by)


class SendBack(Act):
    done = _("It has been sent back, on a new card.")
    cell = _number()
    to = forms.CharField()
    advice = _words()

    def perform(self, project: Project, by: User) -> None:
        given = self.cleaned_data
        approvals.send_back(project=project, by=by, cell_id=given["cell"], to=given["to"], advice=given["advice"])


class Rule(Act):
    done = _("Your ruling is on the next card.")
    dispute = _number()
    test_is_wrong = forms.TypedChoiceField(choices=[("yes", "yes"), ("no", "no")], coerce=lambda said: said == "yes")
    reason = _words()

    def perform(self, project: Project, by: User) -> None:
        given = dict(self.cleaned_data)
        approvals.rule_on_dispute(project=project, by=by, dispute_id=given.pop("dispute"), **given)


class CheckAgain(Act):
    done = _("Waggle is checking the app again.")

    def perform(self, project: Project, by: User) -> None:
        approvals.check_again(project=project, by=by)


def _on_offer(progress: Progress, number: int | None = None) -> Release:
    release = progress.on_offer
    if release is None or number not in (None, release.number):
        raise Refused(gettext("The app has changed since you opened this page. Look at it again."))
    return release


class MoreExamples(Act):
    done = _("What is unchecked is on a new card for the Scout.")

    def perform(self, project: Project, by: User) -> None:
        approvals.ask_for_examples(project=project, by=by, gaps=example_gaps(_on_offer(Progress(project))))


class ReturnTests(Act):
    done = _("The tests are on a new card for the Tester.")
    bee = forms.CharField(max_length=80)
    words = _words()

    def perform(self, project: Project, by: User) -> None:
        release, given = Release.objects.order_by("number").last(), self.cleaned_data
        questions = facts_about(release, "mutation", given["bee"]).get("questions", []) if release else []
        approvals.return_tests(project=project, by=by, questions=questions, **given)


class AcceptTests(Act):
    done = _("The tests stay as they are. The report will say what they miss.")
    cell = _number()

    def perform(self, project: Project, by: User) -> None:
        approvals.accept_tests(project=project, by=by, cell_id=self.cleaned_data["cell"])


class WriteExample(Act):
    done: Any = _("The example is saved, and the app must now make it true.")
    hash = forms.CharField()
    name = forms.CharField(required=False, strip=False)
    script = forms.CharField(
        max_length=2 * MAX_GOAL_LENGTH,
        error_messages={
            "required": _("Write the example first."),
            "max_length": _("That is longer than 4,000 characters. Make it two examples."),
        },
    )

    def perform(self, project: Project, by: User) -> None:
        given = self.cleaned_data
        unread = write_example(
            project=project, by=by, name=given["name"], script=given["script"], seen_hash=given["hash"]
        )
        if unread is not None:
            self.done = gettext(
                "Waggle could not make a step of “%(line)s”, so your words are on a card for the Scout."
            ) % {"line": unread[:200]}


class RemoveExample(Act):
    done = _("The example is removed. What it checked is no longer checked.")
    hash = forms.CharField()
    name = forms.CharField(strip=False)

    def perform(self, project: Project, by: User) -> None:
        remove_example(project=project, by=by, name=self.cleaned_data["name"], seen_hash=self.cleaned_data["hash"])


class RepairFaults(Act):
    done = _("The repair is on a new card. It holds nothing that people have typed.")

    def perform(self, project: Project, by: User) -> None:
        repair_faults(project=project, by=by)


class DismissFaults(Act):
    done = _("You will hear of it again if it happens again.")
    leads_to = "project"

    def perform(self, project: Project, by: User) -> None:
        dismiss_faults(project=project, by=by)


class SetIndependence(Act):
    done = _("That applies to every answer from now on.")
    leads_to = "project"
    independence = forms.ChoiceField(choices=Project.Independence.choices)

    def perform(self, project: Project, by: User) -> None:
        set_independence(project=project, by=by, wanted=self.cleaned_data["independence"])


class Insist(Act):
    done = _("The difference is on a new card, to be repaired.")
    release = _number()

    def perform(self, project: Project, by: User) -> None:
        golden.insist(release=_on_offer(Progress(project), self.cleaned_data["release"]), by=by)


class Publish(Act):
    done = _("Your app is live. Share the link.")
    leads_to = "project"
    release = _number()
    hash = forms.CharField()
    audience = forms.ChoiceField(choices=Project.Audience.choices)
    takes = forms.IntegerField(min_value=0, required=False)
    meant = forms.BooleanField(required=False)

    def carry_out(self, project: Project, by: User) -> None:
        """Publishing runs the sandbox, which never happens inside a transaction, and it opens no cell."""
        given, progress = self.cleaned_data, Progress(project)
        release = _on_offer(progress, given["release"])
        approval = {"release": release, "by": by, "approved_hash": given["hash"], "audience": given["audience"]}
        if release == progress.live:
            publish_release(**approval)
        else:
            golden.publish_preview(**approval, approved_takes=given["takes"] or 0, changes_are_meant=given["meant"])


class Undo(Act):
    done = _("The earlier version is live again. Nothing was destroyed, and Beekeeping can go forward again.")
    leads_to = "project"
    switch = _number()

    def carry_out(self, project: Project, by: User) -> None:
        undo_release(project=project, by=by, switch_id=self.cleaned_data["switch"])


class Redo(Act):
    done = _("The later version is live again.")
    leads_to = "project"
    switch = _number()

    def carry_out(self, project: Project, by: User) -> None:
        ahead = Progress(project).history.ahead
        if not ahead or ahead[-1].id != self.cleaned_data["switch"]:
            raise Refused(
                gettext("The app has changed since you opened this page. Look at it again before you publish.")
            )
        release = ahead[-1].after
        publish_release(release=release, by=by, approved_hash=release.content_hash, audience=project.audience)


ACTS: dict[str, type[Act]] = {
    "approve": Approve,
    "correct": Correct,
    "withdraw": Withdraw,
    "send_back": SendBack,
    "rule": Rule,
    "check_again": CheckAgain,
    "more_examples": MoreExamples,
    "return_tests": ReturnTests,
    "accept_tests": AcceptTests,
    "independence": SetIndependence,
    "write_example": WriteExample,
    "remove_example": RemoveExample,
    "repair_faults": RepairFaults,
    "dismiss_faults": DismissFaults,
    "insist": Insist,
    "publish": Publish,
    "undo": Undo,
    "redo": Redo,
}


def respond_to_act(request: HttpRequest, project: Project) -> HttpResponse | None:
    """None if it was refused, so that the page comes back with what they typed."""
    if request.POST.get("act") not in ACTS:
        raise Http404
    act = ACTS[request.POST["act"]](request.POST)
    try:
        if not act.is_valid():
            raise Refused(" ".join(str(error) for errors in act.errors.values() for error in errors))
        act.carry_out(project, signed_in(request))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return None
    messages.success(request, act.done)
    return redirect(act.leads_to, project.slug)
