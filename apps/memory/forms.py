from django import forms
from django.utils.translation import gettext_lazy as _

from apps.memory.models import LONGEST_PREFERENCE


class PreferenceForm(forms.Form):
    text = forms.CharField(
        label=_("Something that you want of every app"),
        help_text=_("For example: Show prices in euros. Or: Use large, plain lettering."),
        max_length=LONGEST_PREFERENCE,
        error_messages={
            "required": _("Write your preference first."),
            "max_length": _("That is longer than 200 characters. Say it more briefly, or as two preferences."),
        },
    )
