from apps.goals.publishing import publish_library
from apps.projects.models import Project
from apps.swarm.progress import Progress
from tests.audit.exporting import audit, codes, export
from tests.goals.growing import Tree


def test_a_published_library_is_audited_and_run_again(db, quick_gate):
    tree = Tree.launched([1, 2]).finish()
    release = Progress(tree.project).unpublished
    publish_library(release=release, by=tree.owner, approved_hash=release.content_hash)
    report = audit(export(tree.project, tree.owner, files=True), reverify=True)
    assert not report.findings and report.chains[0].reverified == [release.number]

    Project.objects.update(published=None)
    assert "release.live" in codes(audit(export(tree.project, tree.owner)))


def test_a_visitor_runs_a_public_library_again_once_it_is_published(db, quick_gate):
    tree = Tree.launched([1]).finish().make_public()
    assert b"bee.js" not in export(tree.project, files=True)
    release = Progress(tree.project).unpublished
    publish_library(release=release, by=tree.owner, approved_hash=release.content_hash, reason="It is ready")
    report = audit(export(Project.objects.get(), files=True), reverify=True)
    assert report.holds and report.chains[0].reverified == [release.number]
