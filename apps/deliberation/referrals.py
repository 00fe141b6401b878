"""Where a mention leads: `@seat` or `@#desk` asks for one turn, within the package's links and hop limit."""

from collections.abc import Mapping
from typing import NamedTuple

from apps.deliberation.floor import Floor
from apps.deliberation.journal import Entry
from apps.deliberation.package import Package
from apps.deliberation.traces import mentions

MOST_ASKS = 2


class Route(NamedTuple):
    desk: str
    seat: str = ""
    refusal: str | None = None


def crossing_refusal(package: Package, hop: int) -> str | None:
    """What stops any question, answer or report from leaving at this hop."""
    rules = package.manifest.policies.referral
    return "disabled" if not rules.enabled else "hop_limit_reached" if hop >= rules.max_hops else None


def route(said: Entry, hop: int, asked: int, package: Package, floors: Mapping[str, Floor]) -> Route | None:
    """Only the first mention of a seat or a desk is followed. `asked` counts its desk's earlier questions."""
    name = next((each for each in mentions(said.text) if each.startswith("#") or each in package.seats), None)
    if name is None:
        return None
    if refusal := crossing_refusal(package, hop):
        return Route(name.removeprefix("#"), refusal=refusal)
    found = _to_desk(name[1:], said, package) if name.startswith("#") else _to_seat(name, said, package)
    if found.refusal:
        return found
    home = floors[said.desk]
    refusals = {
        "unlinked": found.desk not in (said.desk, *home.desk.links),
        "desk_closed": floors[found.desk].ending is not None,
        "width_cap": asked >= MOST_ASKS or home.spent >= home.desk.budget,
    }
    return found._replace(refusal=next((reason for reason, applies in refusals.items() if applies), None))


def _to_desk(desk: str, said: Entry, package: Package) -> Route:
    if package.manifest.policies.referral.reach != "desks":
        return Route(desk, refusal="no_referral_target")
    if desk not in package.desks:
        return Route(desk, refusal="unknown_desk")
    if desk == said.desk:
        return Route(desk, refusal="self_desk")
    seat = next((seat for seat in package.desks[desk].members if seat != said.author), "")
    return Route(desk, seat, None if seat else "empty_desk")


def _to_seat(seat: str, said: Entry, package: Package) -> Route:
    if seat == said.author:
        return Route(said.desk, seat, "self_mention")
    if seat in package.desks[said.desk].members:
        return Route(said.desk, seat)
    home = next((desk.id for desk in package.desks.values() if seat in desk.members), "")
    if package.manifest.policies.referral.reach == "local":
        return Route(home, seat, "no_referral_target")
    return Route(home, seat, None if home else "target_deskless")
