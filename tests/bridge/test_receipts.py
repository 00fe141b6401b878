"""The site's half, which never sees a repository."""

from dataclasses import asdict, replace

import pytest
from django.http import Http404

from apps.accounts.models import User
from apps.audit.works import Receipt, blobs_hash
from apps.cells.models import Cell
from apps.client.bridge.site import Site
from apps.projects.changes import changing, record
from apps.projects.models import Project
from apps.projects.scope import in_projects
from apps.receipts.access import access_work, works_of
from apps.receipts.bylines import byline_of
from apps.registry.chain import head_of
from apps.registry.models import Entry
from apps.signing import statements
from apps.signing.client import Failure
from apps.signing.statements import Signed
from tests.bridge.crossing import SUM
from tests.identity.signing import Device


def receipt_at(site, branch):
    return Receipt(site.works[-1].number, "a" * 40, "b" * 40, blobs_hash(site.works[-1].blobs), branch, "main")


def test_a_receipt_must_fit_the_verified_files_and_the_one_before_it(crossing):
    crossing.cell(SUM)
    Project.objects.update(base_branch="main")
    site = Site(crossing.device, crossing.project.slug)
    good, other = receipt_at(site, crossing.branch), "c" * 40

    def refuses(why, **changes):
        with pytest.raises(Failure, match=why):
            site.hand_in(replace(good, **changes))

    refuses("not the verified ones", blobs=blobs_hash({"src/sum.js": other}))
    refuses("not this work's branch", branch="main")
    refuses("goes to the branch main", base="mine")
    refuses("pull", pull="javascript:alert(1)")
    refuses("nothing at this address", work=1)
    key = crossing.device.key
    signed = Signed(key.id, key.sign(statements.receipt("testserver", project=site.project, **asdict(good))))
    with pytest.raises(Failure, match="signature does not fit"):
        body = asdict(good) | {"commit": other, "signature": str(signed)}
        crossing.device.call("POST", f"projects/{site.slug}/bridge/", body)
    assert crossing.receipts == []
    site.hand_in(good)
    refuses("another commit", commit=other)
    site.hand_in(merged := replace(good, merge=other, pull="https://github.example/pull/7"))
    head = head_of(crossing.project.id)
    site.hand_in(good)
    refuses("another commit", commit=other, replaces=good.commit)
    assert (crossing.receipts, head_of(crossing.project.id)) == ([merged], head)
    page = crossing.build.page(f"/p/{site.slug}/commits/")
    assert merged.pull in page.links and "Merged" in page.text and "signed by ann" in page.text


@pytest.mark.slow
def test_members_bridge_cells_and_only_the_owner_releases(crossing):
    crossing.build.until("live").make_public()
    crossing.cell(SUM)
    release, cell = Site(crossing.device, slug := crossing.project.slug).works
    for role in ("observer", "volunteer", "member"):
        crossing.build.add(role, role)
        crossing.sign_as(User.objects.get(username=role))
        assert ("Only the owner and members" in crossing.run(code=int(role != "member"))) == (role != "member")
    site = Site(Device(User.objects.get(username="member")), slug)
    assert site.works == [cell] and len(crossing.receipts) == 1
    with pytest.raises(Failure, match="nothing at this address"):
        site.contents(release)


@pytest.mark.slow
def test_a_release_is_kept_back_while_its_hidden_tests_may_judge_a_builder(crossing):
    build = crossing.build.until("live")
    crossing.cell(SUM)
    with in_projects(build.project.id):
        (bee := Cell.objects.filter(kind="bee")).update(status="open")
    assert "may still judge a Builder" in crossing.run(code=1) and crossing.branches == [crossing.branch]
    with in_projects(build.project.id):
        bee.update(status="done")
    assert "Committed: 2 of 2" in crossing.run()


def test_a_release_that_is_published_again_unchanged_is_no_work(build):
    with changing(project := build.project):
        numbers = []
        for release, content in ((1, "a"), (1, "a"), (2, "b"), (1, "a")):
            record(project, "release.live", release=release, hash=content)
            numbers.append(Entry.objects.filter(chain=project.id).latest("number").number)
        with pytest.raises(Http404):
            access_work(build.owner, project, numbers.pop(1))
        assert [access_work(build.owner, project, number) for number in numbers] == works_of(project)


def test_a_byline_is_a_github_name_or_an_address_and_can_be_taken_back(build):
    for typed, kept in (
        (" ann-gh ", "ann-gh"),
        ("a@b.c>\nX: y", "ann-gh"),
        ("a+b@c.example", "a+b@c.example"),
        ("", ""),
    ):
        response = build.client.post("/accounts/commits/", {"text": typed})
        assert (byline_of(build.owner), response.status_code) == (kept, 302 if kept == typed.strip() else 200)
