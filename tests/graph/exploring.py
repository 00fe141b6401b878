from urllib.parse import quote

from apps.catalogue.listing import stock_all
from apps.skills.documents import write_skill
from tests.api.calling import Caller
from tests.catalogue.hub import TITLE, taking
from tests.catalogue.test_reuse import OTHER_WORDS, REWORDED_BEE, TASK
from tests.swarm.building import FILES, SCREEN, Build, client_of, replanned

HUB = "beehub/graph/"
LONGER = {path: FILES[path].replace("200", "300") for path in (TITLE, TASK)}


def graph_of(build):
    return f"projects/{build.project.slug}/graph/"


def node(build, name, kind=""):
    kind = kind or next(each for each in ("bee", "honey", "dance") if name.endswith(each.title()))
    return f"{kind}:{build.project.slug}/{name}"


def near(graph, node_id, who=None):
    caller = Caller()
    caller.client = client_of(who) if who else caller.client
    return caller.get(f"{graph}edges/?node={quote(node_id)}")


def edges(graph, node_id, who=None):
    return {(each["start"]["id"], each["relation"], each["end"]["id"]) for each in near(graph, node_id, who)["edges"]}


def everything(graph, who=None):
    """By id, the neighbourhood of each node that can be reached in that graph."""
    found, left = {}, [each["id"] for each in Caller(who).rows(f"{graph}?page_size=200")]
    while left:
        if (node_id := left.pop()) not in found:
            found[node_id] = near(graph, node_id, who)
            ends = [edge[end] for edge in found[node_id]["edges"] for end in ("start", "end")]
            left += [end["id"] for end in ends if graph == HUB or not end["project"] or end["project"]["slug"] in graph]
    return found


def skill(name, **metadata):
    """One that suits a goal about laundry."""
    return write_skill(
        name, f"About {name}.", f"- Mind the {name}.", **{"version": "1", "keywords": "laundry"} | metadata
    )


def forking(source, owner="bob"):
    """A public project that took the source's Bee, and changed it."""
    fork = Build(owner).until("architect", scout=OTHER_WORDS)
    for answer in (taking(source), {SCREEN: FILES[SCREEN]}, REWORDED_BEE):
        assert fork.paste(answer).status == "accepted"
    fork.until("live").make_public()
    stock_all()
    return fork


def redesigning(build):
    """A live app whose Architect has a card again."""
    build.press({"words": "Assume less"}, act="correct")
    return build.until("architect", scout=replanned("Nothing is assumed."))
