"""The faults that the crowd can find, each with its words for whoever must mend it and for the owner."""

import re
from dataclasses import dataclass, field

from apps.gate.crowd.survey import purpose_of
from apps.gate.dom import Element
from apps.wording import _

_TELLING_ATTRIBUTES = ("type", "name", "class", "placeholder", "href")


@dataclass(frozen=True)
class Fault:
    """Two are equal if one repair should mend both, whatever data showed them."""

    cause: str
    """What is wrong and its cure. It quotes nothing that a person typed."""
    mark: str
    """What tells it from others with the same cause."""
    detail: str = field(compare=False)
    effect: str = field(compare=False)
    """For the owner: a clause on what a person meets."""


def _line(detail: str) -> str:
    found = re.search(r"\(line \d+\)$", detail)
    return found[0] if found else ""


def _goes_wrong(action: str | None) -> str:
    if action:
        return _("“%(action)s” goes wrong and nothing is changed", action=action)
    return _("the app goes wrong and nothing is changed")


def undrawable(screen: str, detail: str) -> Fault:
    cause = _("%(screen)s crashes. Make it draw every state, role and value that the types allow.", screen=screen)
    return Fault(cause, _line(detail), detail, _("the page stops working"))


def restless(detail: str) -> Fault:
    cause = _("The app never comes to rest. Break the loop in which its Dances set each other off.")
    return Fault(cause, "", detail, _("the app keeps working and never finishes"))


def crash(where: str, action: str | None, detail: str) -> Fault:
    cause = _("%(where)s crashes. Handle every value that its input type allows, or refuse it.", where=where)
    return Fault(cause, _line(detail), detail, _goes_wrong(action))


def missing_value(where: str, action: str | None, detail: str) -> Fault:
    cause = _(
        "%(where)s has a template with no value. Supply the value, end the placeholder in “?”, or add “refuse”.",
        where=where,
    )
    return Fault(cause, detail, detail, _goes_wrong(action))


def ill_typed(where: str, action: str | None, honey: str, detail: str) -> Fault:
    cause = _(
        "%(where)s makes a value that does not fit %(honey)s. Correct the value, or refuse its cause with a message.",
        where=where,
        honey=honey,
    )
    return Fault(cause, "", detail, _goes_wrong(action))


def missent(screen: str, honey: str, name: str, detail: str) -> Fault:
    cause = _(
        "%(screen)s gives %(honey)s the wrong fields. Match the type, or hide the control until it can.",
        screen=screen,
        honey=honey,
    )
    return Fault(cause, name, detail, _("the app refuses for a reason that the person cannot put right"))


def unlabelled(screen: str, element: Element) -> Fault:
    attributes = "".join(
        f' {name}="{element.attrs[name]:.40}"' for name in _TELLING_ATTRIBUTES if name in element.attrs
    )
    sends = [action["send"] for action in element.on.values() if "send" in action]
    detail = f"<{element.tag}{attributes}>{element.text:.60}" + (f" → {sends[0]}" if sends else "")
    if element.is_field:
        cure = _("Give it a <label> or an aria-label whose text is never blank. A placeholder is no label.")
        effect = _("the page has a field with no label, so people who use a screen reader cannot tell what it is for")
    else:
        cure = _("Make it a <button> whose text is never blank, or give it an aria-label.")
        effect = _("the page has something to press with no label, so people who use a screen reader cannot find it")
    cause = _("%(screen)s draws a control with no label. %(cure)s", screen=screen, cure=cure)
    # The fields of a list's rows are often named after their records.
    return Fault(cause, re.sub(r"\w*\d\w*", "", purpose_of(element)), detail, effect)
