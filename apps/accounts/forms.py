from datetime import timedelta
from typing import Any

from allauth.account import forms as account_forms
from allauth.account.models import EmailAddress
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount import forms as social_forms
from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.hashers import make_password
from django.db import IntegrityError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import ApiToken, User
from apps.accounts.names import folded
from apps.accounts.unfinished import make_way_for

_PASSWORD_ADVICE = _("At least 8 characters. A few unrelated words make a good one.")


def _verified(address: str) -> QuerySet[Any]:
    found: QuerySet[Any] = EmailAddress.objects.filter(email=address.lower(), verified=True)
    return found


class _Newcomer(account_forms.BaseSignupForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = _("Other people will see this name.")

    def validate_unique_email(self, value: str) -> str:
        self.account_already_exists = _verified(value).exists()
        return value

    def try_save(self, request: HttpRequest) -> tuple[User | None, HttpResponse | None]:
        make_way_for(name=self.cleaned_data["username"], address=self.cleaned_data.get("email", ""))
        if self.account_already_exists:
            # Takes as long as making an account would.
            make_password(self.cleaned_data.get("password1"))
        try:
            person, response = super().try_save(request)
        except IntegrityError:
            messages.error(request, _("That name was taken a moment ago. If that was you, sign in. If not, sign up."))
            raise ImmediateHttpResponse(redirect("account_login")) from None
        return person, response


class SignUpForm(account_forms.SignupForm, _Newcomer):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = _PASSWORD_ADVICE


class GitHubSignUpForm(_Newcomer, social_forms.SignupForm):  # type: ignore[misc]
    def _get_signup_fields(self, kwargs: dict[str, Any]) -> Any:
        # allauth's form insists on a field for the address, even on a site that asks for none.
        del kwargs["email_required"]
        return super()._get_signup_fields(kwargs)

    def validate_unique_email(self, value: str) -> str:
        """Someone who has proved to GitHub that an address is theirs may be told that it is in use."""
        super().validate_unique_email(value)
        if self.account_already_exists and self._proven(value):
            raise forms.ValidationError(
                _("An account here already has this address. Sign in to it, then connect GitHub on its account page.")
            )
        return value

    def save(self, request: HttpRequest) -> User:
        """The account gets only the address in the form. Otherwise GitHub's would excuse it from being verified."""
        self.sociallogin.email_addresses = self._proven(self.cleaned_data.get("email", ""))
        person: User = super().save(request)
        return person

    def _proven(self, address: str) -> list[EmailAddress]:
        return [each for each in self.sociallogin.email_addresses if each.verified and each.email.lower() == address]


class SignInForm(account_forms.LoginForm):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["login"].widget.attrs.update(autocomplete="username", autocapitalize="none")
        if settings.HAS_MAIL:
            self.fields["login"].label = _("Username or email address")

    def clean_login(self) -> str:
        """Wrong passwords are counted by what this returns, so each name must have one spelling."""
        typed: str = super().clean_login()
        return User.objects.filter(folded_name=folded(typed)).values_list("username", flat=True).first() or typed


class AddressForm(account_forms.AddEmailForm):  # type: ignore[misc]
    def save(self, request: HttpRequest) -> EmailAddress:
        make_way_for(address=self.cleaned_data["email"])
        return super().save(request)


class ForgottenPasswordForm(account_forms.ResetPasswordForm):  # type: ignore[misc]
    def clean_email(self) -> str:
        """Only a verified address opens an account."""
        address: str = self.cleaned_data["email"]
        self.users = [each.user for each in _verified(address).filter(user__is_active=True)]
        return address


class _NewPassword(forms.Form):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].label, self.fields["password1"].help_text = _("New password"), _PASSWORD_ADVICE
        self.fields["password2"].label = _("The same again")
        if "oldpassword" in self.fields:
            self.fields["oldpassword"].label = _("Current password")


class ChangePasswordForm(_NewPassword, account_forms.ChangePasswordForm):  # type: ignore[misc]
    pass


class SetPasswordForm(_NewPassword, account_forms.SetPasswordForm):  # type: ignore[misc]
    pass


class ResetPasswordForm(_NewPassword, account_forms.ResetPasswordKeyForm):  # type: ignore[misc]
    pass


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=60, help_text=_("What will use it, such as “Backup script”."))
    lifetime = forms.TypedChoiceField(
        label=_("It stops working"),
        choices=[("30", _("After 30 days")), ("90", _("After 90 days")), ("365", _("After a year")), ("0", _("Never"))],
        coerce=lambda days: timedelta(days=int(days)) or None,
        initial="90",
        widget=forms.RadioSelect,
    )

    def __init__(self, person: User, *args: Any) -> None:
        super().__init__(*args)
        self.person = person

    def clean_name(self) -> str:
        """This also keeps a reload of the page from making a second token."""
        name: str = self.cleaned_data["name"]
        if ApiToken.objects.filter(user=self.person, name=name).exists():
            raise forms.ValidationError(_("You already have a token with this name. Choose another."))
        return name
