"""A repository cell, from its proposal to its entry."""

import json
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.test import Client

from apps.client.checking import Checker
from apps.client.mcp.arguments import as_answer, removals
from apps.evidence.exporting import faults_in
from apps.formats.pins import HIDDEN, REVIEWERS, blob_of
from apps.llm.reader import read_answer
from apps.nectar.access import all_of
from apps.nectar.sweeping import sweep
from apps.projects.changes import Refused
from apps.projects.models import Project
from apps.repositories.deciding import approve_cell
from apps.repositories.proposing import propose_cell
from apps.swarm.pipeline import advance
from tests.client.desks import Lender
from tests.repositories.working import CENTS, CODE, COMMIT, FILES, GOAL, GOOD, REVIEW, TOTAL, Shop, pinned, reply, suite
from tests.swarm.building import Page

DELETE = '{"delete": true}'
SAME = {"same.json": "{}"}
slow = pytest.mark.slow


def test_a_cell_is_approved_tested_built_reviewed_and_verified(shop):
    assert shop.next == "unpinned"
    assert "once the owner approves a repository cell" in shop.page(f"/p/{shop.project.slug}/").text
    shop.propose(shop.add("bob"))
    assert (shop.next, shop.card) == ("pinned", None)
    said = shop.page(shop.admin_url).text
    assert GOAL in said and "it reads 2 files and may write only src/total.js" in said
    shop.press(act="approve_cell")
    shop.play("tester")
    assert FILES[CENTS] in shop.card.text and "Tenths" in shop.card.text and "secret case" not in shop.card.text
    shop.play("builder")
    assert "-export function total" in shop.card.text and "secret case" not in shop.card.text
    shop.play("reviewer")
    cell = shop.whole()
    assert (shop.next, cell.state, cell.files, cell.tests_passed) == ("verified", "verified", CODE, 2)
    assert cell.facts["files"][TOTAL]["blob"] == blob_of(CODE[TOTAL].encode(), COMMIT)
    assert (cell.facts["unchecked"], cell.facts["models"]) == ([], ["builder-model", "tester-model"])
    assert faults_in(Project.objects.all()) == []


@slow
def test_each_step_earns_nectar(shop):
    shop.approved()
    shop.play()
    sweep()
    assert all(
        kind in json.dumps(all_of(shop.owner), default=str) for kind in ("repo-tests", "repo-code", "repo-check")
    )


@slow
@pytest.mark.parametrize(
    "stray", [{CENTS: "export const cents = 1;\n"}, {CENTS: DELETE}, {"src/../x.js": ""}, {HIDDEN: ""}, {"a.py": "1\n"}]
)
def test_an_answer_that_writes_outside_its_scope_is_refused(shop, stray):
    shop.approved()
    answer = shop.play("tester").answer(CODE | stray)
    assert answer.status == "rejected" and "outside what this card may write" in answer.problems[0]
    shop.play("builder", "reviewer", builder=SAME)
    assert shop.whole().files == CODE


@slow
@pytest.mark.parametrize(
    ("files", "told"),
    [
        ({"src/../../x.js": ""}, "cannot be used as a path"),
        ({"src/.git/config": ""}, "cannot be used as a path"),
        ({"src/Cents.js": ""}, "another file is in its place"),
        ({"src/cents.js/inner.js": ""}, "another file is in its place"),
        ({"src/a.py": "# ... rest of the code unchanged\n"}, "leaves something out"),
    ],
)
def test_a_folder_takes_only_plain_whole_files(shop, files, told):
    shop.approved(scope=["src/"])
    assert told in shop.play("tester").answer(CODE | files).problems[0]


@slow
def test_files_that_no_test_ran_need_the_owners_yes(shop):
    notes, script = "# Totals\r\n\r\n```js\r\ntotal([1]);\r\n```\r\n", "print('sum')\n"
    shop.approved(files=FILES | {"notes.md": notes, "old.txt": "x"}, scope=["src/", "notes.md", "old.txt"])
    others = {
        "notes.md": notes.replace("Totals", "Cents"),
        "old.txt": DELETE,
        "src/sum.py": script,
        "src/unused.js": "1\n",
    }
    shop.play(builder=CODE | others)
    assert (shop.next, shop.whole().entry) == ("pinned", None)
    page = shop.page(shop.admin_url)
    assert "no test could run them: notes.md, old.txt, src/sum.py, src/unused.js." in page.text
    assert shop.press(act="return_unchecked").status_code == 400
    shop.press({"reason": "No Python, please"}, act="return_unchecked")
    assert "No Python, please" in shop.card.text
    shop.play("builder", "reviewer", builder={"src/sum.py": DELETE, "src/unused.js": DELETE})
    assert shop.client.post(shop.admin_url, page.press_for(act="accept_unchecked")).status_code == 400
    shop.press(act="accept_unchecked")
    cell = shop.whole()
    assert cell.files == CODE | {"notes.md": others["notes.md"], "old.txt": None}
    assert (cell.facts["unchecked"], cell.facts["deletions"]) == (["notes.md", "old.txt"], ["old.txt"])


@slow
def test_what_cannot_be_tested_is_built_and_reviewed_all_the_same(shop):
    shop.approved(files={}, scope=["tool.py"])
    shop.play("builder", "reviewer", builder={"tool.py": "print(1)\n"})
    shop.approved(files={}, scope=["tools/"])
    shop.play(tester={"untestable.json": '{"reason": "It is Python."}'}, builder={"tools/__init__.py": ""})
    assert shop.states == ["unchecked", "unchecked"]
    assert shop.whole(2).files == {"tools/__init__.py": ""}


@slow
def test_only_a_reviewers_test_that_fails_sends_the_code_back(shop):
    shop.approved()
    shop.play(reviewer=REVIEW | {REVIEWERS: suite("No prices", "total()", 0)})
    assert shop.states == ["open"] and "“No prices” fails" in shop.card.text
    assert "“No prices” fails" in shop.answer(SAME).problems[0]
    mended = {TOTAL: CODE[TOTAL].replace("(prices) =>", "(prices = []) =>")}
    shop.play("builder", "reviewer", builder=mended, reviewer=REVIEW | {REVIEWERS: suite("One", "total([1])", 1)})
    assert (shop.states, shop.whole().files, shop.whole().tests_passed) == (["verified"], mended, 3)


@slow
def test_the_owner_can_have_a_disputed_test_written_again(shop):
    shop.approved()
    shop.play(reviewer=REVIEW | {REVIEWERS: suite("Unfair", "total([1])", 2)})
    shop.answer({"dispute.json": '{"reason": "One is not two."}'})
    assert shop.next == "stuck"
    shop.press(act="send_back", to="repo-tests")
    assert "secret case" in shop.card.text and "Unfair" not in shop.card.text and "cents(price)" not in shop.card.text
    shop.play(tester=SAME, builder=SAME)
    assert (shop.states, shop.whole().files) == (["verified"], CODE)


@slow
def test_an_overlapping_cell_waits_and_then_reads_the_verified_files(shop):
    helper = {"src/sum.js": "export const sum = (all) => all.reduce((a, b) => a + b, 0);\n"}
    code = {TOTAL: 'import { sum } from "./sum.js";\nexport const total = (all) => Math.round(sum(all) * 100) / 100;\n'}
    shop.approved(scope=[TOTAL, "src/sum.js"])
    shop.approved(goal="Allow a discount")
    shop.approved(goal="Rewrite cents, which the others read", scope=[CENTS], branch="cell-1")
    shop.approved(goal="Unrelated", files={}, scope=["z.js"], branch="cell-1")
    assert shop.states == ["open", "waiting", "waiting", "open"]
    assert "It shares files with cells 1, 2" in shop.page(f"/p/{shop.project.slug}/repository/").text
    shop.act("drop_cell", cell=4, hash=shop.whole(4).hash)
    shop.play(builder=code | helper)
    assert shop.states == ["verified", "open", "waiting", "dropped"]
    assert shop.whole(2).given == FILES | code | helper and helper["src/sum.js"] in shop.card.text
    shop.act("drop_cell", cell=2, hash=shop.whole(2).hash)
    assert shop.states[2] == "open"


@slow
def test_a_cell_is_warned_of_verified_work_that_its_commit_lacks(shop):
    shop.approved()
    shop.play().propose(goal="Again, from the old files")
    shop.propose(goal="Elsewhere", scope=[CENTS], branch="other")
    told = [shop.client.get(f"{shop.api}/repository/cells/{number}/").json()["conflicts"] for number in (2, 3)]
    assert "Cell 1 changed src/total.js" in told[0][0] and told[1] == []


@slow
@pytest.mark.django_db(transaction=True)
def test_cells_that_race_do_not_overlap(quick_gate):
    if connection.vendor != "postgresql":
        pytest.skip("On SQLite a transaction is the only writer.")
    shop, together = Shop(), Barrier(6)
    who = {"project": shop.project, "by": shop.owner}

    def race(place):
        try:
            together.wait()
            given = {"commit": COMMIT, "reads": pinned(FILES), "scope": [TOTAL], "branch": "ab"[place % 2]}
            cell = propose_cell(**who, goal=f"Goal {place}", **given)
            approve_cell(**who, number=cell.number, seen_hash=cell.hash)
            advance(shop.project)
        except Refused:
            pass
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(race, range(6)))
    assert sorted(shop.states) == ["open", "waiting", "waiting"]


@slow
def test_bad_proposals_are_refused_with_a_reason(shop):
    first = shop.propose(branch="sums").json()
    assert shop.propose().json() == first
    wrong = pinned(FILES)[0] | {"text": "other"}
    for given, told in [
        ({"reads": [wrong]}, "does not match its hash"),
        ({"reads": pinned(FILES) * 2}, "pinned twice"),
        ({"reads": [{"path": "missing.js"}]}, "no earlier cell of the branch writes it"),
        ({"files": {"a": "x" * 150_000, "b": "x" * 150_000}}, "200 KB in all"),
        ({"files": {f"{number}.js": "" for number in range(65)}}, "64"),
        ({"scope": []}, "Name from 1 to 64"),
        *(({"scope": [path]}, "cannot be used as a path") for path in ("../x", "/etc/", ".GIT/hooks/", "/", "a\nb")),
        *(({"scope": [path]}, "cannot hold a file called") for path in (HIDDEN, "review.json")),
        ({"commit": "main"}, "whole hash"),
        ({"branch": "../main"}, "Name the branch"),
        ({"branch": "other", "scope": ["SRC/"]}, "Cell 1 may write SRC/ too"),
        ({"commit": "d" * 40}, "Pin it there with --branch sums"),
    ]:
        response = shop.propose(goal="Another", **given)
        assert response.status_code in (400, 409) and told in response.text, (given, response.text)
    assert shop.propose(shop.add("olga", "observer"), goal="Another").status_code == 404
    assert shop.states == ["proposed"]


@slow
def test_an_address_with_a_token_is_refused(shop):
    response = shop.client.post("/create/", {"goal": "x", "repository": "https://me:token@example.org/shop"})
    assert "with no token in it" in response.text and Project.objects.count() == 1


@slow
def test_tests_and_code_can_be_required_from_different_models(shop):
    shop.act("independence", independence="models")
    shop.approved()
    refusal = shop.play("tester").hand_in(reply(CODE), model="Tester Model")
    assert "come from different AIs" in refusal.text
    shop.play("builder")


@slow
def test_outsiders_see_approved_cells_and_no_files(shop):
    shop.approved()
    shop.play().make_public().propose(goal="Not approved", scope=[CENTS])
    pages = [f"/p/{shop.project.slug}/repository/", f"/p/{shop.project.slug}/repository/1/"]
    seen = "".join(Client().get(url).text for url in (*pages, f"{shop.api}/repository/cells/1/"))
    assert GOAL in seen and not any(words in seen for words in ("Not approved", "reduce", "Halves"))
    assert "reduce" in shop.page(pages[1]).text
    assert Client().get(f"{pages[0]}2/").status_code == 404


@slow
def test_every_link_from_its_pages_opens_at_each_stage(shop):
    def crawl():
        starts = [shop.admin_url, shop.bee_url, "/", "/beekeeping/", f"/p/{shop.project.slug}/"]
        links = {link for url in starts for link in Page(shop.client.get(url, follow=True)).links if link[0] == "/"}
        assert {link: code for link in links if (code := shop.client.get(link).status_code) > 399} == {}

    crawl()
    shop.approved()
    shop.make_public().play("tester")
    crawl()
    shop.play("builder", "reviewer")
    crawl()
    assert shop.client.get(f"{shop.api}/dashboard/").json()["tally"]["percent"] == 100


@slow
def test_the_local_check_runs_the_shown_tests_and_has_no_hidden_one(shop):
    shop.approved()
    kit = shop.play("tester").client.get(f"{shop.api}/cards/{shop.card.id}/kit/").json()
    assert "secret case" not in json.dumps(kit)
    checker = Checker()
    try:
        wrong = checker.try_answer(kit, reply({TOTAL: "export const total = () => 1;\n"}), {})
        strays = checker.try_answer(kit, reply(CODE | {CENTS: ""}), {})
        right = checker.try_answer(kit, reply(SAME), CODE)
    finally:
        checker.close()
    assert "“Tenths” fails" in wrong.checked.correction and "outside" in strays.checked.correction
    assert (right.checked.correction, right.is_partial) == ("", False)
    assert shop.paste(right.checked.text).status == "accepted"


@slow
def test_volunteers_take_one_role_each_and_correct_their_work_at_home(shop, checker_in_process, tmp_path):
    shop.approved()
    shop.make_public()
    for role, files in GOOD.items():
        with Lender(tmp_path / role, shop.project).desk() as desk:
            assert (task := desk.next()).card["role"] == role
            assert desk.submit(task, reply(files | {CENTS: ""})).status == "unsent"
            assert desk.submit(task, reply(SAME | files)).status == "accepted"
            assert not hasattr(desk.next(), "card")
    assert (shop.states, len(shop.whole().facts["authors"])) == (["verified"], 2)


@slow
def test_importing_a_json_file_does_not_make_it_checked(shop):
    shop.approved(scope=[TOTAL, "package.json"])
    shop.play(
        builder={TOTAL: f'import "../package.json" with {{ type: "json" }};\n{CODE[TOTAL]}', "package.json": "{}"}
    )
    assert shop.whole().unchecked == ["package.json"]


def test_the_reader_gives_any_text_back_exactly():
    files = {
        "docs/a b.md": "```\n// file: x.js\n// end of answer\n```\n\n",
        ".github/ci.yml": "  a:\u00a0“b”\n@@ end file: other\n",
        "empty": "",
    }
    for text in (reply(files), as_answer(files, is_whole=True, is_verbatim=True)):
        assert (read_answer(text).files, read_answer(text).problems) == (files, [])
    assert json.loads(read_answer(as_answer(removals(["a.py"]), is_whole=True, is_verbatim=True)).files["a.py"])[
        "delete"
    ]
    whole = reply({"a.py": "one\n", "b.py": "two\n"})
    for end in range(whole.index("one"), whole.index("// end of answer")):
        cut = read_answer(whole[:end])
        assert cut.problems and all(cut.files[path] in ("one\n", "two\n") for path in cut.files)
