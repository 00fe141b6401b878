from contextlib import suppress

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.cells.models import Cell
from apps.formats.files import parse_json
from apps.swarm.forms import AnswerForm, RawText

STRENGTHS = {
    Cell.Tier.ECONOMY.value: _("A small or fast model: only the simplest cards"),
    Cell.Tier.STANDARD.value: _("A capable model: all but plans and designs"),
    Cell.Tier.FRONTIER.value: _("One of the strongest: any card"),
}


class GuestCodeForm(forms.Form):
    code = forms.CharField(
        label=_("The code that your device shows"),
        max_length=40,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "characters", "spellcheck": "false"}),
    )


class TierForm(forms.Form):
    tier = forms.TypedChoiceField(
        required=False,
        coerce=int,
        empty_value=None,
        widget=forms.RadioSelect,
        choices=[("", _("I do not know: give me any card")), *STRENGTHS.items()],
    )


class TrialForm(AnswerForm):
    earlier = RawText(required=False)
    failures = RawText(required=False)

    def clean_failures(self) -> dict[str, str]:
        with suppress(ValueError):
            failures = parse_json(self.cleaned_data["failures"] or "{}")
            if isinstance(failures, dict) and all(isinstance(each, str) for each in failures.values()):
                return failures
        raise forms.ValidationError(forms.JSONField.default_error_messages["invalid"])
