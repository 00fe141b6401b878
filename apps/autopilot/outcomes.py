"""Each way in which Autopilot can be held up: how often it tries, and what it tells the owner when it stops."""

from dataclasses import dataclass

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from apps.llm.providers.exchange import Trouble

UNUSABLE, OVERTAKEN, LOST, UNCHECKED, FAULT = "unusable", "overtaken", "lost", "unchecked", "fault"
OVER_BUDGET, KEY_LOST, NOT_INDEPENDENT = "over_budget", "key_lost", "not_independent"


@dataclass(frozen=True)
class Setback:
    """`tries` is how many since the last answer make a stop. `waits` is for what passes with time."""

    label: Promise
    advice: Promise
    tries: int = 1
    waits: bool = False
    needs_settings: bool = True


# These are nobody's fault, and count towards no stop.
HARMLESS: dict[str, Promise] = {
    Trouble.ABANDONED: _("Paused part of the way"),
    OVERTAKEN: _("No longer needed when it came"),
}

SETBACKS: dict[str, Setback] = {
    UNUSABLE: Setback(
        _("The AI's answer could not be used"),
        _("That happened three times running. Choose a stronger model, or take this card to an AI chat."),
        tries=3,
    ),
    Trouble.CUT_OFF: Setback(
        _("The AI's answer was cut off"),
        _("Twice it ran out of room before it had finished anything. Allow longer answers, or choose another model."),
        tries=2,
    ),
    Trouble.DECLINED: Setback(
        _("The AI declined to answer"), _("Choose another model, or ask for a change in other words.")
    ),
    Trouble.RATE_LIMITED: Setback(
        _("The service asked Waggle to slow down"),
        _("Go on later, or raise your account's limits with the service."),
        tries=6,
        waits=True,
        needs_settings=False,
    ),
    Trouble.OVERLOADED: Setback(
        _("The service is busy or out of order"), _("Go on in a while."), tries=6, waits=True, needs_settings=False
    ),
    Trouble.UNREACHABLE: Setback(
        _("Waggle could not reach the service"),
        _("Check that the address is right and the service is running, then go on."),
        tries=3,
        waits=True,
    ),
    Trouble.TIMED_OUT: Setback(
        _("The service took too long"), _("Go on later, or choose a faster model."), tries=2, waits=True
    ),
    Trouble.BROKEN: Setback(
        _("The service's reply broke off or made no sense"),
        _("Check the address and the kind of service, then go on."),
        tries=3,
        waits=True,
    ),
    Trouble.NO_CREDIT: Setback(
        _("Your account with the service is out of credit"),
        _("Add credit or raise your spending limit there, then go on."),
        needs_settings=False,
    ),
    Trouble.BAD_KEY: Setback(_("The service did not accept your key"), _("Copy it afresh, and enter your key again.")),
    Trouble.FORBIDDEN: Setback(
        _("The service does not allow this"), _("Check that your key may use this model, or choose another.")
    ),
    Trouble.UNKNOWN_MODEL: Setback(
        _("The service does not know that model"), _("Check the model's name, and the address.")
    ),
    Trouble.TOO_LONG: Setback(
        _("The card is too long for this model"),
        _("Choose a model that can read more, give it a larger context, or allow shorter answers."),
    ),
    Trouble.BAD_REQUEST: Setback(
        _("The service turned the request down"), _("Check the model's name, and that it can give answers this long.")
    ),
    Trouble.REDIRECTED: Setback(
        _("The address points on to another"), _("Waggle does not follow it. Enter the service's own address.")
    ),
    Trouble.PRIVATE: Setback(
        _("That address is on Waggle's own computer or network"),
        _("Whoever runs Waggle must allow it. If that is you, start Waggle again with this setting, then go on:"),
        needs_settings=False,
    ),
    LOST: Setback(
        _("Waggle was interrupted while the AI was answering"),
        _("That happened three times running. Go on when the server is steady."),
        tries=3,
        needs_settings=False,
    ),
    UNCHECKED: Setback(
        _("Waggle could not finish checking the AI's answer"),
        _("Go on to ask for another, or hand the same one in again from the card's page."),
        needs_settings=False,
    ),
    FAULT: Setback(
        _("Something went wrong in Waggle"),
        _("Go on to try again. If it repeats, tell whoever runs Waggle."),
        needs_settings=False,
    ),
    OVER_BUDGET: Setback(
        _("The next card could go over your budget"), _("Raise the budget, or take the cards to an AI chat.")
    ),
    KEY_LOST: Setback(_("Waggle can no longer unlock the key that you saved"), _("Please enter your key again.")),
    NOT_INDEPENDENT: Setback(
        _("This card must go to another AI or person"),
        _("Give the Tester and the Builder different models, or have someone else answer it, then go on."),
    ),
}
