"""The intruder's results in words: sentences for the owner, and messages for whoever must mend the app."""

from collections.abc import Iterable, Iterator

from apps.formats.app import App
from apps.formats.sentences import spoken, step_sentence
from apps.gate.intruder.breaches import DanceBreach, FeedBreach
from apps.gate.intruder.knowledge import Lack
from apps.gate.intruder.strangers import Deed, Means
from apps.gate.results import shown
from apps.wording import _


def _listed(parts: Iterable[str]) -> str:
    *others, last = dict.fromkeys(parts)
    return _("%(others)s and %(last)s", others=", ".join(others), last=last) if others else last


def _quoted(names: Iterable[str]) -> str:
    return _listed(f"“{spoken(name)}”" for name in names)


def _who(means: Means) -> str:
    (lack, subject), signed_in = means
    if lack == Lack.NOTHING:
        return _("Any stranger who signs in") if signed_in else _("Any stranger")
    if lack == Lack.PERSON:
        knows = _("has another person's id")
    elif lack == Lack.VALUE:
        knows = _("knows or guesses the right “%(field)s”, which they are not sent,", field=spoken(subject))
    elif subject:
        knows = _("has the unguessable code of one of the “%(name)s”", name=spoken(subject))
    else:
        knows = _("has been given an unguessable code")
    return (_("A stranger who signs in and %(knows)s") if signed_in else _("A stranger who %(knows)s")) % {
        "knows": knows
    }


def _sight(app: App, deed: Deed) -> str:
    feed, name = app.config["feeds"][deed.through], spoken(deed.collection or "")
    if totals := feed.get("totals"):
        counted = _("how many “%(name)s” there are for each “%(by)s”", name=name, by=spoken(totals["by"]))
        if "sum" in totals:
            return _("can see %(counted)s, and their total “%(sum)s”", counted=counted, sum=spoken(totals["sum"]))
        return _("can see %(counted)s", counted=counted)
    if "fields" in feed:
        return _("can see the %(fields)s of private “%(name)s”", fields=_quoted(feed["fields"] or ["id"]), name=name)
    return _("can see private “%(name)s” in full", name=name)


def _act(app: App, deed: Deed, fields: list[str]) -> str:
    said = {
        "name": spoken(deed.collection or ""),
        "fields": _quoted(fields),
        "action": app.plan["actions"][deed.through],
    }
    said["records"] = (_("other people's “%(name)s”") if deed.of_others else _("“%(name)s”")) % said
    said["secret"] = (
        _("the %(fields)s of private “%(name)s”") if deed.collection else _("the %(fields)s that someone else entered")
    ) % said
    return {
        "add": _("can use “%(action)s” to add to %(records)s"),
        "change": _("can use “%(action)s” to change the %(fields)s of %(records)s"),
        "remove": _("can use “%(action)s” to remove %(records)s"),
        "pose": _("can use “%(action)s” to add to %(records)s in another person's name"),
        "learn": _("can use “%(action)s” to find out %(secret)s"),
        "overhear": _("is sent %(secret)s during “%(action)s”"),
    }[deed.verb] % said


def findings(app: App, found: dict[Deed, Means]) -> Iterator[tuple[str, str]]:
    """Targets and sentences, with the easiest first. Deeds that differ only in their field share a sentence."""
    fields: dict[tuple[Deed, Means], list[str]] = {}
    for deed, means in sorted(found.items(), key=lambda item: item[1]):
        fields.setdefault((deed._replace(field=""), means), []).append(deed.field)
    for (deed, means), named in fields.items():
        what = _sight(app, deed) if deed.verb == "see" else _act(app, deed, named)
        yield deed.target, _("%(who)s %(what)s.", who=_who(means), what=what)


def breach_finding(app: App, breach: FeedBreach | DanceBreach) -> str:
    claim = breach.claim
    said = {"title": claim.title, "who": claim.who}
    if isinstance(breach, FeedBreach):
        if breach.by_the_plan:
            how = _("the plan lets them read it, and only the screen holds it back")
        else:
            how = _("they can get it by tampering with their page")
    else:
        way = (
            _("they can still do it by misusing “%(action)s”")
            if claim.refused
            else _("they can get it from “%(action)s”")
        )
        how = way % {"action": app.plan["actions"][breach.by.action]}
    if claim.refused:
        return _("In “%(title)s”, what %(who)s tries has no effect, but %(how)s.", how=how, **said)
    text = step_sentence(claim.step).removesuffix(".")
    return _("In “%(title)s”, %(text)s, but %(how)s.", title=claim.title, text=text, how=how)


def _feed_fault(breach: FeedBreach) -> tuple[str, str]:
    fault = _(
        "the feed “%(feed)s” skips the access rules and trusts the page state, which a browser can forge. Remove its "
        "“as”, filter it by ${user.id}, or list only harmless “fields”.",
        feed=breach.feed,
    )
    return fault, _("The forged page state: %(page)s", page=shown(breach.page))


def _dance_fault(app: App, breach: DanceBreach) -> tuple[str, str]:
    action, dance, step = breach.by
    if any(each["id"] == step and "as" in each for each in app.dances[dance]["steps"]):
        fault = _(
            "step “%(step)s” of %(dance)s skips the access rules for whoever sends the Honey. Remove its “as”, first "
            "check ${user.id} against a stored record (never against the input), or restrict who may set off "
            "%(action)s with “startedBy” or “from”."
        )
    else:
        fault = _("%(dance)s gives the text away, by step “%(step)s”. Leave it out of what that person is told.")
    sent = _(", then ").join(shown(honey) if honey else _("a wait") for honey in breach.honeys)
    return fault % {"step": step, "dance": dance, "action": action}, _("The forged Honey: %(sent)s", sent=sent)


def breach_message(app: App, breach: FeedBreach | DanceBreach) -> str:
    claim = breach.claim
    fault, forged = _feed_fault(breach) if isinstance(breach, FeedBreach) else _dance_fault(app, breach)
    lines = [
        _("An intruder can do what “%(title)s” forbids: %(fault)s", title=claim.title, fault=fault),
        (_("This must change nothing: %(step)s") if claim.refused else _("This must hold: %(step)s"))
        % {"step": step_sentence(claim.step)},
        forged,
        _("The people's ids: %(ids)s", ids=shown({name: user["id"] for name, user in claim.moment.people.items()})),
    ]
    return "\n  ".join(lines)
