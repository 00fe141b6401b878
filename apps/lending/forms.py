from django import forms
from django.utils.translation import gettext_lazy as _


class GuestCodeForm(forms.Form):
    code = forms.CharField(
        label=_("The code that your device shows"),
        max_length=40,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "characters", "spellcheck": "false"}),
    )
