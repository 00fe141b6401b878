import json

import pytest
from django.contrib.auth.models import AnonymousUser
from django.http import Http404

from apps.accounts.models import User
from apps.audit.entries import SITE
from apps.audit.readers import READERS, Readers
from apps.audit.replays import replays_for
from apps.cells.lifecycle import reopen
from apps.dashboard.feed import LABELS
from apps.evidence import exporting
from apps.projects.changes import changing, create_project, delete_project
from apps.projects.models import Project
from tests.audit.exporting import audit, export, note, records_in
from tests.swarm.building import HIDDEN, client_of


def kinds_in(content):
    bodies = [each["body"] for each in records_in(content) if each["is"] == "entry"]
    return {body["kind"] for body in bodies if isinstance(body, dict)}


def test_every_kind_has_its_readers_and_those_that_are_replayed_are_public(build):
    assert set(LABELS) <= set(READERS)
    replays = [*replays_for(SITE).values(), *replays_for(build.project.id).values()]
    assert {READERS[kind] for replay in replays for kind in replay.kinds} == {Readers.PUBLIC}


def test_an_export_holds_neither_the_kind_nor_the_body_of_what_is_not_the_readers(build):
    build.make_public()
    private = ["records.exported", "invitation.made", "member.removed", "autopilot.called", "release.published"]
    for kind in private:
        note(build.project, kind, reason="The owner's words")
    note(build.project, "member.joined", role="observer")
    note(build.project, "something.new", reason="Nobody's")
    for part in ("volunteer", "observer", "member"):
        build.add(part, part)
    for name in ("", "volunteer", "observer", "member", "ann"):
        content = export(build.project, User.objects.filter(username=name).first())
        assert audit(content).holds and b"something.new" not in content and b"Nobody" not in content
        assert {word.encode() in content for word in [*private, "The owner's words"]} == {name == "ann"}
        assert (b"observer" in content) == (name in ("observer", "member", "ann"))
    assert kinds_in(export(build.project, build.owner, public=True)) == kinds_in(export(build.project))


def test_the_sites_chain_names_no_project(build):
    chain = str(build.project.id)
    other = export(build.project)
    delete_project(project=build.project, by=build.owner)
    content = export(None)
    assert audit(content, since=other).holds
    assert chain.encode() not in content and build.project.slug.encode() not in content


@pytest.mark.slow
def test_hidden_tests_go_only_to_those_who_could_copy_them_and_not_while_a_builder_has_work(build):
    build.until("live")
    build.add("mia")
    people = {"owner": build.owner, "member": User.objects.get(username="mia"), "anonymous": AnonymousUser()}

    def holders():
        return {who for who, each in people.items() if HIDDEN[0].encode() in export(build.project, each, files=True)}

    assert holders() == {"owner"} and HIDDEN[0].encode() not in export(build.project, build.owner)
    build.make_public()
    assert holders() == {"owner", "member"}
    report = audit(export(build.project, people["member"], files=True), reverify=True)
    assert report.holds and report.chains[0].reverified == [1]
    with changing(build.project):
        reopen(build.cell("bee"))
    assert holders() == {"owner"}
    (part,) = audit(export(build.project, people["member"], files=True), reverify=True).chains
    assert not part.reverified and "were not run again" in " ".join(part.notes)


def test_the_page_gives_the_fingerprint_and_a_download_within_a_limit(build, monkeypatch):
    url = f"/p/{build.project.slug}/audit/"
    note(build.project, "records.exported")
    assert url in build.page(f"/p/{build.project.slug}/").links and client_of("eve").post(url).status_code == 404
    monkeypatch.setattr(exporting, "EXPORTS", exporting.Limit("registry", 2, exporting.EXPORTS.span))
    with pytest.warns(match="asynchronous iterators"):
        public, whole = (b"".join(build.client.post(url, {"holding": each})) for each in ("public", "all"))
    assert kinds_in(whole) - kinds_in(public) == {"records.exported"}
    keys = json.loads(build.client.get("/api/v1/registry/keys/").text)
    assert audit(public, key=keys["fingerprint"]).holds and keys["fingerprint"] in build.page(url).text
    refused = build.client.post(url)
    assert refused.status_code == 429 and "too many" in refused.text


@pytest.mark.filterwarnings("ignore:StreamingHttpResponse must consume")
def test_strangers_can_neither_force_seal_after_seal_nor_have_many_exports_made_at_once(build, client, monkeypatch):
    def unsealed(url=f"/api/v1/projects/{build.project.slug}/registry/export/"):
        report = audit(b"".join(client.post(url, {}, "application/json")))
        assert report.holds
        return report.chains[0].entries - report.chains[0].sealed

    build.make_public()
    monkeypatch.setattr(exporting, "_SECONDS_BETWEEN_SEALS", 3600)
    assert unsealed() == 0
    note(build.project)
    assert unsealed() == 1
    create_project(goal="New", by=build.owner, slug="new")
    Project.objects.update(listing="public")
    assert unsealed("/api/v1/projects/new/registry/export/") == 0
    monkeypatch.setattr(exporting, "_SECONDS_FOR_A_TURN", 0)
    with exporting._TURNS, exporting._TURNS:
        assert client.post("/api/v1/registry/export/").status_code == 429


def test_a_project_deleted_while_its_export_waits_is_not_found(build):
    delete_project(project=build.project, by=build.owner)
    with pytest.raises(Http404):
        export(build.project, build.owner)
