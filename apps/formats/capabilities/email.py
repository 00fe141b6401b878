from collections.abc import Iterator
from typing import TYPE_CHECKING

from apps.formats.capabilities.base import Call, Capability, Verb
from apps.formats.files import Json, Problem
from apps.formats.honey import STRING, record
from apps.formats.schemas import TRUE, WORDS
from apps.wording import _

if TYPE_CHECKING:
    from apps.formats.app import App

OWNER = "owner"

_PEOPLE: Json = {"type": ["string", "array"], "items": STRING}
_TEXT: Json = {"type": "string", "maxLength": 20_000}


class Email(Capability):
    permission = "email"
    title = "Email"
    calls = {
        "email.send": Call("server", record(to=_PEOPLE, subject=STRING, text=_TEXT)),
        # Not a value of `to`, which a browser could supply in place of an id.
        "email.everyone": Call("server", record(subject=STRING, text=_TEXT)),
    }
    verbs = {
        **dict.fromkeys(("agreesToEmail", "unsubscribes"), Verb()),
        **dict.fromkeys(("isEmailed", "isNotEmailed"), Verb(is_check=True)),
    }
    step_fields = {"agreesToEmail": TRUE, "unsubscribes": TRUE, "isEmailed": WORDS, "isNotEmailed": WORDS}

    def sentences(self, app: "App") -> list[str]:
        return [_("The app may email people who have agreed to it. It never learns their addresses.")]

    def step_templates(self) -> dict[str, str]:
        return {
            "agreesToEmail": _("%(who)s agrees to get email from the app"),
            "unsubscribes": _("%(who)s unsubscribes from the app's email"),
            "isEmailed": _("%(who)s has been emailed: “%(isEmailed)s”"),
            "isNotEmailed": _("%(who)s has not been emailed: “%(isNotEmailed)s”"),
        }

    def plan_problems(self, app: "App") -> Iterator[Problem]:
        """Found here, the Scout can mend it. No app could make such an example pass."""
        # That module reads the capabilities' tables.
        from apps.formats.examples import role_in

        for name, example in app.all("example").items():
            agreed = set()
            for number, step in enumerate(example["steps"], 1):
                who, cause = step.get("who"), None
                if "agreesToEmail" in step:
                    agreed.add(who)
                    if who and role_in(example, who) == "visitor":
                        cause = _("A visitor has no address. Make %(who)s “signedIn” in “people”.", who=who)
                elif "isEmailed" in step and who not in agreed:
                    cause = _(
                        "%(who)s has not agreed to email. Add an “agreesToEmail” step before it is sent.", who=who
                    )
                if cause:
                    yield Problem(
                        f"examples/{name}.json", _("Step %(n)s cannot pass. %(cause)s", n=number, cause=cause)
                    )

    def design_problems(self, app: "App") -> Iterator[Problem]:
        for name, dance in app.dances.items():
            for step in dance["steps"]:
                if step.get("alias") == "email.send" and not all(map(_may_be_person, listed(step["with"]["to"]))):
                    cause = _(
                        "In step “%(step)s”, “to” must be a template for user ids, or “owner”. Keep the person's "
                        "${user.id} in a record and send to that, or use email.everyone. An app knows no addresses.",
                        step=step["id"],
                    )
                    yield Problem(f"dances/{name}.dance.json", cause)


def listed(to: Json) -> list[Json]:
    return to if isinstance(to, list) else [to]


def _may_be_person(written: Json) -> bool:
    return written == OWNER or "${" in str(written)
