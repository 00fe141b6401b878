from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.councils import models
from apps.councils.models import Run
from apps.councils.teams.acts import CALLS, intervene, start_team
from apps.deliberation.council import MOST_TEXT
from apps.deliberation.teams.casting import ADJUSTABLE, MOST
from apps.deliberation.teams.team import LONGEST_WORDS
from apps.projects.models import Project

_FILLERS = [(each.value, each.label) for each in (Run.Filler.CARDS, Run.Filler.AUTOPILOT)]


class BriefForm(forms.Form):
    brief = forms.CharField(
        label=_("What do you need?"),
        max_length=MOST_TEXT,
        widget=forms.Textarea({"rows": 7}),
        help_text=_("Say who it is for, what it must contain, and any facts, figures and limits."),
    )
    filler = forms.ChoiceField(
        label=_("Who takes the seats"), choices=_FILLERS, initial="cards", widget=forms.RadioSelect
    )
    web = forms.BooleanField(label=_("Let experts search the web. Their queries leave this site."), required=False)
    readers = forms.ChoiceField(
        label=_("Who may read it"), choices=Run.Readers.choices, initial="team", widget=forms.RadioSelect
    )
    most_calls = forms.IntegerField(
        label=_("Most calls to an AI"), min_value=5, max_value=models.MOST_CALLS, initial=CALLS
    )
    most_tokens = forms.IntegerField(
        label=_("Most tokens"), min_value=1000, max_value=models.MOST_TOKENS, initial=models.TOKENS
    )

    def carry_out(self, project: Project, by: User) -> Run:
        return start_team(project=project, by=by, **self.cleaned_data)


def _lines(label: Any) -> forms.CharField:
    return forms.CharField(label=label, required=False, max_length=MOST_TEXT, widget=forms.Textarea({"rows": 2}))


class InterventionForm(forms.Form):
    action = forms.ChoiceField(
        label=_("What to do"),
        choices=[
            ("inform", _("Inform")),
            ("adjust", _("Adjust")),
            ("pause", _("Pause")),
            ("resume", _("Resume")),
            ("restart", _("Restart")),
            ("cancel", _("Cancel")),
        ],
    )
    experts = forms.CharField(
        required=False, max_length=MOST * 50, help_text="Their ids, with commas. Leave it out for the whole team."
    )
    text = forms.CharField(
        label=_("What they should know"),
        required=False,
        max_length=LONGEST_WORDS,
        widget=forms.Textarea({"rows": 3, "hx-preserve": "true"}),
    )
    objective = _lines(_("A new objective"))
    deliverables = _lines(_("New deliverables, one to a line"))
    method = _lines(_("A new method, one step to a line"))
    criteria = _lines(_("New success criteria, one to a line"))

    def carry_out(self, run: Run, by: User) -> None:
        given = self.cleaned_data
        changes = {name: given[name] for name in ADJUSTABLE if given[name]}
        seats = given["experts"].replace(",", " ").split()
        intervene(run=run, by=by, action=given["action"], seats=seats, text=given["text"], changes=changes)
