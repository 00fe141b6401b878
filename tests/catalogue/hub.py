from apps.catalogue.access import public_items
from apps.catalogue.listing import stock_all
from apps.cells.lifecycle import reopen
from apps.projects.changes import changing
from apps.swarm.pipeline import advance
from tests.swarm.building import BEE, FILES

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
