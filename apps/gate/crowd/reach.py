"""Which of an app's Dances a walk or an example has set going."""

from apps.formats.app import App, side_of
from apps.formats.capabilities.games import TICK
from apps.gate.world import World


def dances_reached(app: App, world: World, sent: set[str]) -> set[str]:
    """`sent` holds the types of Honey that controls sent.

    Tabs keep no traces, nor do Dances that log nothing, so those count as reached once their Honey has been sent or a
    Dance that may start them has run.
    """
    honey = sent | {"__Opened__"} | {turn.envelope.honey["type"] for turn in world.turns if turn.envelope}
    honey |= {TICK for page in world.pages.values() if page.has_ticked}
    bodies = [message.body for turn in world.turns for message in turn.commit.messages]
    honey |= {body["honey"]["type"] for body in bodies if body["kind"] == "honey"}
    reached = {each["dance"] for trace in world.traces for each in (trace, *trace["steps"])}
    untraced = {name for name, dance in app.dances.items() if side_of(dance) == "browser" or dance.get("log") == "none"}
    while True:
        calls = " ".join(str(app.dances[name]["steps"]) for name in reached & app.dances.keys())
        more = {
            name
            for name in untraced - reached
            if (takes := app.dances[name].get("input")) in honey
            or f"'{name}'" in calls
            or f"'type': '{takes}'" in calls
        }
        if not more:
            return reached & app.dances.keys()
        reached |= more
