from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.core.validators import RegexValidator
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.autopilot.models import DEFAULT, Autopilot
from apps.autopilot.services import SERVICES
from apps.cells.models import Role
from apps.formats.files import Json
from apps.llm.addresses import entry_for

_SEATS = {DEFAULT: _("Model"), **dict(Role.choices)}
_PRICES = {"in": _("Price to read"), "out": _("Price to write")}
_LITERAL = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}
_NUMBERS = ("token_budget", "money_budget", "answer_tokens")
_NOT_AN_ADDRESS = _("Enter an address like https://example.com/v1, with no password, “?” or “#” in it.")
_ADDRESS = RegexValidator(r"(?ai)\Ahttps?://([\w.-]+|\[[\da-f:.]+\])(:\d+)?(/[\w.~%/:@+=-]*)?\Z", _NOT_AN_ADDRESS)
_KEY = RegexValidator(r"\A[!-~]+\Z", _("A key has no spaces or unusual characters. Copy it afresh from the service."))


class SettingsForm(forms.Form):
    service = forms.ChoiceField(choices=[(name, each.label) for name, each in SERVICES.items()])
    address = forms.CharField(
        label=_("Address"),
        help_text=_("Leave it empty for the usual one, shown above."),
        required=False,
        max_length=290,
        validators=[_ADDRESS],
        widget=forms.TextInput(_LITERAL | {"inputmode": "url"}),
    )
    key = forms.CharField(
        label=_("Key"),
        required=False,
        max_length=2000,
        validators=[_KEY],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    token_budget = forms.IntegerField(
        label=_("Most tokens in all"),
        help_text=_("A token is about three quarters of a word."),
        min_value=1,
        max_value=1_000_000_000,
    )
    money_budget = forms.DecimalField(
        label=_("Most money in all"),
        help_text=_("Counts once you give prices, in their currency."),
        min_value=0,
        max_digits=8,
        decimal_places=2,
    )
    answer_tokens = forms.IntegerField(
        label=_("Longest answer"),
        help_text=_("In tokens. The model's thinking counts too."),
        min_value=100,
        max_value=64_000,
    )
    reason = forms.CharField(max_length=2000, required=False)

    def __init__(self, data: Any, pilot: Autopilot | None) -> None:
        self.pilot = pilot or Autopilot(service="openai", address=SERVICES["openai"].address)
        is_usual = self.pilot.address == SERVICES[self.pilot.service].address
        initial = {name: getattr(self.pilot, name) for name in ("service", *_NUMBERS)}
        super().__init__(data, initial=initial | {"address": "" if is_usual else self.pilot.address}, label_suffix="")
        for seat, label in _SEATS.items():
            model = self.pilot.role_models.get(seat)
            self.fields[f"{seat}_model"] = forms.CharField(
                label=label, required=seat == DEFAULT, max_length=80, initial=model, widget=forms.TextInput(_LITERAL)
            )
            for (way, label), price in zip(_PRICES.items(), self.pilot.prices.get(model, (None, None)), strict=True):
                self.fields[f"{seat}_{way}"] = forms.DecimalField(
                    label=label, required=False, initial=price, min_value=0, max_digits=10, decimal_places=4
                )

    @property
    def seats(self) -> list[list[forms.BoundField]]:
        """A model and its prices: the default's, then each role's."""
        return [[self[f"{seat}_{part}"] for part in ("model", *_PRICES)] for seat in _SEATS]

    @property
    def has_roles(self) -> bool:
        return any(field.value() for seat in self.seats[1:] for field in seat)

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        address = self._address(given["service"], given["address"], given["key"])
        models = {seat: given[f"{seat}_model"] for seat in _SEATS if given[f"{seat}_model"]}
        if given["key"] and given["key"] in given["reason"]:
            raise forms.ValidationError(gettext("Your key is also in the reason. Take it out of there."))
        if given["key"] in models.values():
            raise forms.ValidationError(gettext("Your key is also in a model's box. Put the model's name there."))
        kept = {name: given[name] for name in ("service", "key", "reason", *_NUMBERS)}
        self.chosen: dict[str, Json] = kept | {"address": address, "role_models": models}
        self.chosen["prices"] = self._prices(models)

    def _address(self, name: str, typed: str, key: str) -> str:
        service = SERVICES[name]
        try:
            parts = urlsplit(typed or service.address)
            port = parts.port or 80
        except ValueError:
            raise forms.ValidationError({"address": _NOT_AN_ADDRESS}) from None
        # The SDKs add these endings themselves, and services' pages often show them.
        path = parts.path.rstrip("/").removesuffix("/chat/completions").removesuffix("/messages")
        path = path.removesuffix("/v1") if name == "anthropic" else path or ("/v1" if service.is_local else "")
        address, host = f"{parts.scheme}://{parts.netloc.lower()}{path}", parts.hostname or ""
        has_key = key or (self.pilot.sealed_key and address == self.pilot.address)
        if not has_key and address == service.address and not service.is_local:
            raise forms.ValidationError({"key": gettext("This service needs a key. Make one on its website.")})
        if key and parts.scheme == "http" and not settings.MODEL_HOSTS.lists(host, port):
            message = gettext(
                "Others could read a key sent to this address. Use one that begins with https, or if it is your own "
                "server, start Waggle with WAGGLE_MODEL_HOSTS=%(entry)s"
            )
            raise forms.ValidationError({"address": message % {"entry": entry_for(host, port)}})
        return address

    def _prices(self, models: dict[str, str]) -> dict[str, list[str]]:
        """For every model or for none, since one without a price would escape the budget."""
        prices: dict[str, list[Decimal]] = {}
        for seat in _SEATS:
            pair = [self.cleaned_data[f"{seat}_{way}"] for way in _PRICES]
            if pair.count(None) == 1:
                raise forms.ValidationError({f"{seat}_model": gettext("Give both of its prices, or neither.")})
            if None not in pair:
                model = models.get(seat, models[DEFAULT])
                prices[model] = list(map(max, pair, prices.get(model, pair)))
        if prices and (unpriced := [seat for seat, model in models.items() if model not in prices]):
            message = gettext("Give this model's prices too, so that the budget can count it.")
            raise forms.ValidationError({f"{seat}_model": message for seat in unpriced})
        return {model: [f"{price:f}" for price in pair] for model, pair in prices.items()}
