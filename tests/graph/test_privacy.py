"""Nothing of a private project is in another's cards, search, scores or graph. All of it is there once it is public."""

import json
from urllib.parse import quote

import pytest
from django.test import Client

from tests.api.calling import Caller
from tests.catalogue.hub import published, reusing
from tests.graph.exploring import HUB, edges, everything, graph_of, node, skill
from tests.scores.lives import run, score, sweep
from tests.swarm.building import ANSWERS, BEE, CONTRACT, FILES, Build, edited
from tests.training.teaching import upload

GOAL, NAME, JOB, RULE, SKILL, SLIP, CURE = "Nightjar", "Quokka", "Marzipan", "Pangolin", "tamarind", "Oboe", "Zither"
ITS_BEE = f"{NAME}TitleBee"
WORDS = {GOAL, NAME, JOB, RULE, SKILL, SLIP, CURE}
ADD = "dances/AddTaskDance.dance.json"


def renamed(files):
    texts = {path: each if isinstance(each, str) else json.dumps(each) for path, each in files.items()}
    return {
        path.replace("CleanTitleBee", ITS_BEE): text.replace("CleanTitleBee", ITS_BEE) for path, text in texts.items()
    }


def secret_project():
    """It is live, with a Skill and a Bee of its own, and has gone wrong in its design and in its code."""
    build = Build("ann", f"A private to-do laundry list for {GOAL}")
    upload(build, skill(SKILL))
    build.until("architect", scout=edited("plan.json", name=f"{GOAL} tasks"))
    design = ANSWERS["architect"] | edited(CONTRACT, description=f"Tidies a task title for {JOB}")
    cured = FILES[BEE].replace("payload.title.trim();", f"payload.title.trim() /* {CURE} */;")
    for answer, status in (
        (design | edited(ADD, startedBy=SLIP) | edited(CONTRACT, **{SLIP: 1}), "rejected"),
        (design | {CONTRACT: design[CONTRACT] | {"rules": [f"Spaces go, says {RULE}."]}}, "accepted"),
        (ANSWERS["tester"], "accepted"),
        (ANSWERS["builder"] | {BEE: FILES[BEE].replace(".trim()", "")}, "rejected"),
        (ANSWERS["builder"] | {BEE: cured}, "accepted"),
    ):
        assert (pasted := build.paste(renamed(answer))).status == status, pasted.problems
    return build.until("live")


def words_in(seen):
    said = json.dumps(seen).lower()
    return {word for word in WORDS if word.lower() in said}


@pytest.mark.slow
def test_nothing_of_a_private_project_reaches_another_until_it_is_public(quick_gate):
    def scores():
        sweep()
        return {"a Bee's": score(source), "Skills'": Caller().rows("beehub/skills/")}

    source = published(Build("bob"))
    before = scores()
    # The second has taken a public Bee, and so could move its score.
    secret, taker = private = [secret_project(), reusing(source, "cy").until("live")]
    for each in private:
        each.press(act="rate", rating="good")
        run(each, "Milk")
    # Even its own owner's other projects are told nothing.
    readers = [Build("ann", "A to-do laundry list").until(role) for role in ("scout", "architect", "tester", "builder")]
    ann = Caller("ann", readers[-1].project.slug)

    pages = ["/beehub/", f"/{HUB}?node=error:wrong"]

    def seen():
        moved = {whose for whose, now in scores().items() if now != before[whose]}
        searches = [quote(words) for words in (*WORDS, "task title", "")]
        return {
            "cards": words_in([each.card.text for each in readers]),
            "search": words_in([ann.rows(f"{at}?q={q}") for at in ("beehub/", HUB, "{}memories/") for q in searches]),
            "scores": moved,
            "graph": words_in(everything(HUB)),
            "reuse": {edge[0] for edge in edges(HUB, node(source, "CleanTitleBee")) if taker.project.slug in edge[0]},
            "its own graph": words_in(everything(graph_of(readers[-1]), "ann")),
            "pages": words_in([each.get(url).text for each in (Client(), secret.client) for url in pages]),
            "by name": {
                Client().get(f"/{HUB}", {"node": each}).status_code
                for each in (
                    node(secret, ITS_BEE),
                    node(secret, f"{SKILL}@1", "skill"),
                    node(secret, f"{ITS_BEE}@1", "test"),
                )
            },
        }

    nothing = {place: set() for place in ("cards", "search", "scores", "graph", "reuse", "its own graph", "pages")}
    nothing["by name"] = {404}
    assert seen() == nothing
    for each in private:
        each.make_public()
    assert seen() == {
        # A project's own Skill goes on no other's cards, however public it is.
        "cards": WORDS - {SKILL},
        "search": {GOAL, NAME, JOB},
        "scores": {"a Bee's", "Skills'"},
        "graph": {GOAL, NAME, JOB, SKILL},
        "reuse": {node(taker, "AddTaskDance")},
        "its own graph": set(),
        "pages": {GOAL, NAME, JOB},
        "by name": {200},
    }
    for each in private:
        each.act("make_private")
    assert seen() == nothing
