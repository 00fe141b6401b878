"""Says a published decision in a sentence."""

from django.utils.translation import gettext as _

from apps.governance.models import Decision

Kind = Decision.Kind


def is_operators(decision: Decision) -> bool:
    return decision.kind == Kind.LISTING_APPROVED or bool(decision.facts.get("operator"))


def sentence_of(decision: Decision) -> str:
    words = {"subject": decision.subject, **decision.facts}
    match decision.kind, decision.facts:
        case Kind.BOOSTED, {"factor": 1}:
            return _("Ended the boosts of “%(subject)s”") % words
        case Kind.BOOSTED, {"factor": int()}:
            return _("Boosted “%(subject)s” ×%(factor)s for 72 hours") % words
        case Kind.BEACON_SET, {"on": is_on}:
            return _("Turned the drand beacon on") if is_on else _("Turned the drand beacon off")
        case Kind.ARBITRATED, {"accepted": True}:
            return _("Accepted “%(subject)s” where the guards could not") % words
        case Kind.ARBITRATED, {"accepted": False}:
            return _("Sent “%(subject)s” back where the guards could not decide") % words
        case Kind.GUARDING_SET, {"terms": [one_in, floor]}:
            return _("Set the guards' bound to 1 in %(one_in)s, and their least number to %(floor)s") % {
                "one_in": one_in,
                "floor": floor,
            }
        case _kind, {"feature": path} if path:
            return _("%(what)s: feature %(path)s") % {"what": decision.get_kind_display(), "path": path}
    return decision.get_kind_display()
