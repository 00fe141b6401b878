from django import forms
from django.utils.translation import gettext_lazy as _

from apps.identity.models import LONGEST_NAME


class NameForm(forms.Form):
    name = forms.CharField(
        label=_("Name of the device"),
        max_length=LONGEST_NAME,
        help_text=_("Only you see it."),
        error_messages={"required": _("Give the device a name, such as “Home laptop”.")},
    )


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("The code that your terminal shows"),
        max_length=40,
        widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "characters", "spellcheck": "false"}),
    )


class OfferForm(NameForm):
    public_key = forms.CharField(help_text="Both public keys, in base64url.", max_length=3000)
    proof = forms.CharField(help_text="The key's signature of `registration`, in base64url.", max_length=5000)
