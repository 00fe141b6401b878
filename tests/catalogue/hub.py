from apps.catalogue.access import public_items
from apps.catalogue.listing import stock_all
from apps.cells.lifecycle import reopen
from apps.projects.changes import changing
from apps.swarm.pipeline import advance
from tests.swarm.building import ANSWERS, BEE, CONTRACT, FILES, SCREEN, Build

TITLE = "honey/TitleHoney.json"
NEWER_BEE = {BEE: f"// Trims both ends.\n{FILES[BEE]}"}


def published(build):
    build.until("live").make_public()
    stock_all()
    return build


def bee_of(build):
    return public_items().get(project=build.project, name="CleanTitleBee")


def republished(build):
    """With other code for its Bee."""
    with changing(build.project):
        reopen(build.cell("bee"), "Say what it does.")
        advance(build.project)
    build.until("live", builder=NEWER_BEE)
    stock_all()
    return build


def name_of(build):
    """What an Architect calls its Bee."""
    return str(bee_of(build).current)


def taking(source, path=CONTRACT):
    """A design that leaves the Bee and its type to BeeHub."""
    own = {each: text for each, text in ANSWERS["architect"].items() if each not in (CONTRACT, TITLE)}
    return own | {path: {"reuse": name_of(source)}}


def reusing(source, owner="bob"):
    """Another project, whose design has taken the source's Bee and whose screen is built."""
    build = Build(owner).until("architect")
    for answer in (taking(source), {SCREEN: FILES[SCREEN]}):
        assert (pasted := build.paste(answer)).status == "accepted", pasted.problems
    return build
