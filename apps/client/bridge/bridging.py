"""Carries every line. One that is held does not hold up the others."""

from apps.client.bridge.clone import Clone, Tell
from apps.client.bridge.line import Choices, Line
from apps.client.bridge.making import Held
from apps.client.bridge.site import Site
from apps.git.errors import GitError, Refused
from apps.signing.client import Failure
from apps.wording import _


def bridge(site: Site, clone: Clone, choices: Choices, tell: Tell) -> bool:
    """Whether all the work is committed. Raises Failure."""
    is_whole = True
    for name in set(choices.afresh) - {receipt.branch for receipt in site.receipts.values()}:
        tell(_("No receipt names the branch %(branch)s, so there is nothing to give up.", branch=name))
    for name in dict.fromkeys(work.line for work in site.works):
        try:
            _carry(site, clone, name, choices, tell)
        except (Held, GitError) as error:
            tell(str(error))
            is_whole = False
    return is_whole


def _carry(site: Site, clone: Clone, name: str, choices: Choices, tell: Tell) -> None:
    """If another member's bridge got there first, a second look finds their commits and goes on from them."""
    try:
        Line(site, clone, name, choices, tell).carry()
    except (Refused, Failure) as error:
        if isinstance(error, Failure) and error.code != "refused":
            raise
        site.refresh()
        Line(site, clone, name, choices, tell).carry()
