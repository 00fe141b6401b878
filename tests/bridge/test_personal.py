"""What a member who pinned, built and bridged can take away, and what stays when they go."""

import pytest

from apps.accounts.models import User
from apps.evidence.exporting import faults_in
from apps.projects.changes import delete_project
from apps.projects.scope import across_projects
from apps.receipts.bylines import set_byline
from apps.receipts.models import Byline, Receipt
from apps.repositories.models import RepositoryCell
from tests.bridge.crossing import SUM
from tests.personal.people import Browser
from tests.repositories.working import GOAL, TOTAL, Shop

pytestmark = pytest.mark.slow


def test_a_members_cells_and_receipts_are_exported_and_outlive_their_account(crossing):
    crossing.build.add("bob")
    (shop := Shop()).propose(shop.add("bob"))
    set_byline(bob := User.objects.get(username="bob"), "bob-gh")
    crossing.sign_as(bob)
    crossing.cell(SUM, authors=[bob])
    crossing.run()
    browser = Browser().sign_in("bob")
    taken = str(browser.export())
    assert all(each in taken for each in ("bob-gh", crossing.receipts[0].commit, GOAL, TOTAL))
    browser.delete_account()
    assert not User.objects.filter(username="bob").exists() and not Byline.objects.exists()
    assert crossing.audit() == set() and faults_in([crossing.project, shop.project]) == []
    for url in (f"/p/{crossing.project.slug}/commits/", f"/p/{shop.project.slug}/repository/1/", shop.admin_url):
        assert (page := shop.page(url)).status == 200 and "bob" not in page.text
    for project in (crossing.project, shop.project):
        delete_project(project=project, by=shop.owner)
    with across_projects():
        assert not Receipt.objects.exists() and not RepositoryCell.objects.exists()
