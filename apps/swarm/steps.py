"""The one thing that should happen next in a project, as each kind of person is told it."""

from dataclasses import dataclass
from typing import Any

from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.projects.models import Membership, Project

Role = Membership.Role

# For each situation: its code, what is said, the button, and the page that it leads to.
_STEPS: dict[str, tuple[str, Any, Any, str]] = {
    "closed": ("closed", _("Whoever runs this site has taken the project down."), _("See why"), "decide"),
    "checking": ("checking", _("Waggle is checking the work. This takes a few seconds."), "", ""),
    "stuck": ("stuck", _("One part cannot get past its checks, and needs your say."), _("Decide"), "decide"),
    "dispute": ("dispute", _("The Builder says that a test is wrong."), _("Rule on it"), "decide"),
    "approve": ("approve", _("The plan is ready for you to read."), _("Read the plan"), "decide"),
    "split": ("split", _("A split into features is ready for you to read."), _("Read the split"), "decide"),
    "skill": ("skill", _("A Skill is ready for you to adopt or decline."), _("Read the Skill"), "skills"),
    "meanwhile": ("card", _("Something needs your say, while the rest of the work goes on."), _("Decide"), "decide"),
    "paused": ("paused", _("The project is paused, so it hands out no work."), _("See why"), "decisions"),
    "card": ("card", _("A card is ready for an AI."), _("Get the card"), "bee_for"),
    "halted": ("card", _("Autopilot has stopped."), _("See why"), "autopilot"),
    "interrupted": (
        "interrupted",
        _("Waggle could not finish checking the whole app. Nothing is lost, and nobody is at fault."),
        _("Check it again"),
        "decide",
    ),
    "publish": ("publish", _("Your app has been checked, and is ready to try."), _("Try it and publish"), "decide"),
    "releasable": (
        "publish",
        _("Your library has been checked, and is ready to publish."),
        _("Read and publish"),
        "decide",
    ),
    "published": ("live", _("The library is published."), _("Open the library"), "library"),
    "faulty": ("live", _("Your app is live, but something went wrong in it."), _("Have a look"), "decide"),
    "upgrade": ("live", _("Your app is live, and one of its parts has a newer version."), _("Have a look"), "decide"),
    "improvable": ("live", _("Your app is live, and one of its parts could be better."), _("Have a look"), "decide"),
    "earlier": ("live", _("Your app is live, on an earlier version."), _("Open the app"), "live"),
    "live": ("live", _("Your app is live."), _("Open the app"), "live"),
    "pinned": ("pinned", _("A repository cell waits for your decision."), _("Decide"), "decide"),
    "unpinned": ("unpinned", _("No files are pinned yet, so there is no work."), _("See how"), "repository"),
    "verified": ("verified", _("Every approved cell is verified."), _("See the cells"), "repository"),
    "idle": ("idle", _("Nothing is being built, and nothing is published."), "", ""),
}
_BLOCKING = ("approve", "split", "skill", "stuck", "dispute", "interrupted", "publish", "pinned")
FOR_THE_OWNER = (*_BLOCKING, "releasable", "meanwhile", "halted", "faulty", "upgrade", "improvable")
"""The situations in which a decision waits."""


@dataclass(frozen=True)
class Next:
    code: str
    text: str
    button: str = ""
    url: str = ""

    @property
    def needs_owner(self) -> bool:
        return self.code in _BLOCKING


def _url(page: str, project: Project) -> str:
    if name := {"decide": "projects_project_change", "autopilot": "autopilot", "skills": "skills"}.get(page):
        return reverse(f"beekeeping:{name}", args=[project.id])
    return page and reverse(page, args=[project.slug])


def next_step(situation: str, project: Project, part: str) -> Next:
    """`part` is the reader's role in the project, or nothing. It offers no link that they could not follow."""
    code, text, button, page = _STEPS[situation]
    if part != Role.OWNER and situation != "published":
        code, text, button, page = _STEPS[code]
        if code in _BLOCKING:
            return Next(code, gettext("The project is waiting for its owner to decide something."))
        if code == "live":
            text = gettext("The app is live.")
        may_follow = {
            "decisions": True,
            "repository": True,
            "bee_for": part in (Role.MEMBER, Role.VOLUNTEER),
            "live": part == Role.MEMBER or project.audience != Project.Audience.MEMBER,
        }
        if not may_follow.get(page):
            return Next(code, str(text))
    return Next(code, str(text), str(button), _url(page, project))
