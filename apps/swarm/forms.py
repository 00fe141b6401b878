from django import forms
from django.utils.translation import gettext_lazy as _

from apps.projects.models import MAX_GOAL_LENGTH

# What comes before an @, other than ssh's user, may be a token.
_ADDRESS = r"^(https?://|ssh://(git@)?|git@|/)[\w.:/~+%-]+$"

NO_SUCH_CARD = _("That is not one of this project's cards. Copy the current card, shown here.")


class GoalForm(forms.Form):
    goal = forms.CharField(
        max_length=MAX_GOAL_LENGTH,
        error_messages={
            "required": _("Describe the app first. One sentence is enough."),
            "max_length": _("That is longer than 2,000 characters. Say the main idea now; you can add to it later."),
        },
    )
    is_library = forms.BooleanField(required=False)
    is_public = forms.BooleanField(required=False)
    repository = forms.RegexField(
        _ADDRESS,
        max_length=300,
        required=False,
        strip=True,
        help_text="To work on a git repository, its address. The site only shows it.",
        error_messages={"invalid": _("Give an address such as https://github.com/team/shop, with no token in it.")},
    )
    base_branch = forms.RegexField(
        r"^(?!.*(\.\.|//))\w[\w./+-]*$",
        max_length=200,
        required=False,
        strip=True,
        help_text="The branch that its pull requests go to. By default, main.",
        error_messages={"invalid": _("That is not a branch's name. Give one such as main.")},
    )

    def clean(self) -> None:
        if self.cleaned_data.get("repository") and self.cleaned_data.get("is_library"):
            self.add_error("repository", _("A project is either a library or on a repository. Choose one."))


class RawText(forms.Field):
    """Exactly what was pasted. The answer reader has the sentences for whatever is wrong with it."""


class LeaseForm(forms.Form):
    card = forms.IntegerField(
        min_value=1,
        max_value=2**62,
        error_messages=dict.fromkeys(["required", "invalid", "min_value", "max_value"], NO_SUCH_CARD),
    )
    model = forms.CharField(max_length=80, required=False)


class AnswerForm(LeaseForm):
    answer = RawText(error_messages={"required": _("Paste the AI's reply into the box first.")})
