"""allauth's WebAuthn forms, in Waggle's words."""

import json
from contextlib import suppress
from typing import Any

from allauth.mfa.webauthn import forms as webauthn
from django import forms
from django.utils.translation import gettext_lazy as _

_NOT_ACCEPTED = _("This site did not accept that passkey. It may have been removed. Try again, or choose another way.")
# A few times what a key with a chain of certificates sends.
_LONGEST_CREDENTIAL = 32_000


class _Credential(forms.JSONField):
    widget = forms.HiddenInput

    def to_python(self, value: Any) -> Any:
        """allauth stores a new one whole. PostgreSQL's JSON has no NUL, NaN or half of a surrogate pair."""
        with suppress(RecursionError, ValueError):
            credential = super().to_python(value)
            stored = json.dumps(credential, allow_nan=False, ensure_ascii=False).encode()
            if len(stored) <= _LONGEST_CREDENTIAL and rb"\u0000" not in stored:
                return credential
        raise forms.ValidationError(_NOT_ACCEPTED)

    def bound_data(self, data: Any, initial: Any) -> None:
        """An authenticator's answer works once, so the page never carries it back."""


def _name() -> forms.CharField:
    return forms.CharField(label=_("Name"), max_length=60, help_text=_("To tell it from your others."))


class AddForm(webauthn.AddWebAuthnForm):  # type: ignore[misc]
    credential = _Credential()
    name = _name()
    passwordless = forms.BooleanField(
        label=_("Let it sign me in without my password"),
        help_text=_("Your device will ask for your fingerprint, face or PIN."),
        initial=True,
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The device has already made the key by the time a name is checked. allauth fills in a blank one.
        self.fields["name"].required = False


class RenameForm(webauthn.EditWebAuthnForm):  # type: ignore[misc]
    name = _name()


class SecondStepForm(webauthn.AuthenticateWebAuthnForm):  # type: ignore[misc]
    credential = _Credential()

    def clean_credential(self) -> Any:
        """allauth would say "Incorrect code", to someone who typed none."""
        try:
            return super().clean_credential()
        except forms.ValidationError as error:
            if error.code != "incorrect_code":
                raise
            raise forms.ValidationError(_NOT_ACCEPTED) from None


class SignInForm(SecondStepForm, webauthn.LoginWebAuthnForm):  # type: ignore[misc]
    pass


class ConfirmForm(SecondStepForm, webauthn.ReauthenticateWebAuthnForm):  # type: ignore[misc]
    pass
