import json

import pytest

from apps.evidence.exporting import faults_in
from apps.projects.models import Project
from tests.swarm.building import ANSWERS, CASE, FILES, SCREEN, SLY_BEE, Build, Page, edited

MARKUP = '</textarea><marquee>{{ 7|add:7 }} %(x)s "'
HOSTILE = f"{MARKUP} \0 \ud800"


def visit_everything(build):
    """Returns all the text that the owner is shown."""
    slug, lists = build.project.slug, ("projects/project", "governance/decision", "registry/entry")
    urls = ["/", f"/p/{slug}/", build.bee_url, "/beekeeping/", build.admin_url, *(f"/beekeeping/{x}/" for x in lists)]
    pages = [build.page(url) for url in urls]
    assert [(page.status, "marquee" in page.tags) for page in pages] == [(200, False)] * len(urls)
    assert build.client.get(f"/api/v1/projects/{slug}/card/").status_code in (200, 204)
    return "".join(page.text for page in pages)


def test_hostile_words_stay_text_from_the_goal_to_the_release(quick_gate):
    build = Build(goal=MARKUP)
    assert MARKUP in visit_everything(build)
    plan = json.loads(FILES["plan.json"])
    words = {"name": HOSTILE, "summary": HOSTILE, "assumptions": [HOSTILE], "questions": [HOSTILE]}
    words["actions"] = dict.fromkeys(plan["actions"], HOSTILE)
    build.paste(ANSWERS["scout"] | edited("plan.json", **words) | edited("examples/blank.json", title=HOSTILE))
    assert f"{MARKUP} \ufffd \ufffd" in visit_everything(build)
    build.press(act="approve")

    build.paste({"dispute.json": {"reason": HOSTILE}}, model=MARKUP)
    visit_everything(build)
    build.press({"advice": MARKUP}, to="design")
    assert build.paste(f"{MARKUP}\0\n// file: app.json\n{json.dumps({HOSTILE: 1})}").status == "rejected"
    visit_everything(build)

    case = CASE | {"description": HOSTILE, "input": {"title": "Zanzibar\ud800"}, "output": {"title": "Zanzibar\ud800"}}
    build.until("reviewer", builder=SLY_BEE)
    build.paste({"review.json": {"summary": HOSTILE, "remarks": [HOSTILE], "cases": [case]}})
    build.paste({"bees/CleanTitleBee/dispute.json": {"test": HOSTILE, "reason": HOSTILE}})
    assert "Given title: “Zanzibar\ufffd”" in visit_everything(build)
    build.paste({"ruling.json": {"testIsWrong": True, "reason": HOSTILE}})
    build.paste(SLY_BEE | {SCREEN: FILES[SCREEN]})
    assert build.next == "publish"
    visit_everything(build)
    build.until("live")
    assert faults_in([build.project]) == []


@pytest.mark.parametrize("goal", ["", "  ", "a\0b", "x" * 2001], ids=["empty", "blank", "NUL", "long"])
def test_an_unusable_goal_is_handed_back_with_a_message(build, goal):
    response = build.client.post("/create/", {"goal": goal})
    assert "errorlist" in response.text
    assert Page(response).boxes["goal"] == goal
    assert Project.objects.count() == 1


def test_a_goal_in_any_script_gets_an_address(quick_gate):
    assert Build(goal="家族の買い物リスト 🐝").project.slug.startswith("app-")
