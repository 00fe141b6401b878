"""Versions of the to-do app's Bee that pass the gate, and what happens to them in a live app."""

from apps.catalogue.listing import stock_all
from apps.scores.ranking import rank_all
from apps.scores.tallying import tally_all
from apps.scores.upgrades import offer_all
from apps.swarm.evolving import evolve_all
from apps.swarm.verdicts import inspect_all
from tests.catalogue.hub import bee_of
from tests.swarm.building import BEE, FILES
from tests.swarm.test_golden import add, use

SECRET = "secret plan 9"
# No constant gives the gate a hint of these inputs.
IS_SECRET = "/^[s][e][c][r][e][t][ ][p][l][a][n]/.test(payload.title)"


def beginning(code):
    return {BEE: FILES[BEE].replace("const title", f"{code} const title")}


BRITTLE = beginning(f"if ({IS_SECRET}) throw new RangeError(payload.title);")
SLUGGISH = beginning(f'if ({IS_SECRET}) "ab".repeat(80000).split("").map(String);')
SOUND = {BEE: FILES[BEE]}


def sweep():
    """What the periodic tasks do."""
    for task in (stock_all, tally_all, rank_all, offer_all, evolve_all, inspect_all):
        task()


def run(build, *titles):
    use(build, *map(add, titles), kind="live")
    sweep()


def score(source):
    item = bee_of(source)
    return source.client.get(f"/api/v1{item.get_absolute_url()}").json()["item"]["score"]


def evolving(build):
    return build.client.get(f"/api/v1/projects/{build.project.slug}/evolution/").json()
