from dataclasses import replace

import pytest
from django.test import Client

from apps.accounts.models import User
from apps.accounts.owner import site_owner
from apps.directory import views
from apps.directory.search import search
from apps.moderation.listings import take_down
from apps.projects.access import owned_by, part_in
from apps.projects.changes import create_project
from apps.teams.members import remove_member
from tests.swarm.building import Build, Page, client_of


def public(goal):
    return create_project(goal=goal, by=site_owner(), is_public=True)


def dashboards(response):
    return [link for link in Page(response).links if link.startswith("/p/") and link.count("/") == 3]


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("", 3),
        ("CHAT club", 1),
        ("chat rota", 0),
        ("团购", 1),
        ("小区，接龙", 1),
        ("ＣＨＡＴ", 1),
        ("ÉCOLE", 1),
        ("%", 1),
        ("_", 0),
        ("é.*(", 0),
        ("hidden", 0),
        ("\0\ud800" + "x " * 9999, 0),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_search_finds_every_word_in_listed_projects_only(db, words, found):
    for goal in ("A chat for my club", "我们小区的团购接龙", "A rota for the école, 100% fair"):
        public(goal)
    create_project(goal="A hidden chat for my club", by=site_owner())
    take_down(project=public("A hidden rota"), by=site_owner(), reason="No")
    assert search(words).count() == found


@pytest.mark.slow
def test_the_directory_filters_by_stage_and_searches_the_summary(quick_gate):
    planned, built = public("A quiz"), Build(goal="Chores").until("live").make_public().project
    assert (list(search(stage="published")), list(search(stage="building"))) == ([built], [planned])
    assert list(search("to-do")) == [built]


def test_the_directory_is_paged_and_says_when_it_is_empty(db, client, monkeypatch):
    assert "No project is public yet" in client.get("/directory/").text
    monkeypatch.setattr(views, "_A_PAGE", 2)
    for number in range(3):
        public(f"Quiz {number}")
    first = client.get("/directory/?q=quiz")
    assert "?q=quiz&page=2" in Page(first).links
    assert len({*dashboards(first), *dashboards(client.get("/directory/?q=quiz&page=2"))}) == 3
    assert "Nothing here matches “<b>”" in Page(client.get("/directory/?q=<b>")).text
    assert client.get(f"/directory/?q=%00&stage=%00&page={'9' * 5000}").status_code == 200


def test_home_shows_a_few_of_ones_own_projects_and_leads_to_the_rest(build):
    for number in range(7):
        create_project(goal=f"Secret {number}", by=build.owner)
    public("A quiz")
    home = build.client.get("/")
    assert len(dashboards(home)) == 6 + 1 and "/projects/" in Page(home).links
    assert len(dashboards(build.client.get("/projects/"))) == 8
    assert len(dashboards(Client().get("/"))) == 1 and "Secret" not in Client().get("/").text


@pytest.mark.slow
def test_a_private_project_can_be_neither_joined_nor_copied(build):
    slug = build.until("live").project.slug
    for reader in (Client(), client_of("vic"), build.client):
        asked = [reader.get(f"/join/{slug}/"), reader.get(f"/p/{slug}/copy/"), reader.post(f"/p/{slug}/copy/")]
        assert [each.status_code for each in asked] == [404] * 3


def test_the_share_page_describes_itself_and_joins_nobody_who_only_looks(db):
    project, vic = public('A "quiz" <b>'), client_of("vic")
    text = vic.get(f"/join/{project.slug}/").text
    assert '<meta property="og:description" content="A &quot;quiz&quot; &lt;b&gt;">' in text
    assert f'<meta property="og:url" content="http://testserver/join/{project.slug}/">' in text
    assert part_in(User.objects.get(username="vic"), project) == ""


def get_a_card(client, project):
    door = f"/lend/chat/?project={project.slug}"
    assert f'action="{door}"' in client.get(f"/join/{project.slug}/").text
    return client.post(door, {"start": ""}, follow=True)


def test_one_press_on_the_share_page_joins_and_deals_a_card_with_or_without_an_account(build, client):
    project, other = build.make_public().project, Build("bob").make_public().project
    assert "A card for the Scout" in get_a_card(client, project).text
    assert "A card for the Scout" in get_a_card(client_of("vic"), other).text
    for person, parts in (({"is_guest": True}, ["volunteer", ""]), ({"username": "vic"}, ["", "volunteer"])):
        assert [part_in(User.objects.get(**person), each) for each in (project, other)] == parts


def test_someone_who_was_removed_is_told_why_they_get_no_card(build):
    vic = build.make_public().add("vic", "volunteer")
    remove_member(project=build.project, by=build.owner, person=User.objects.get(username="vic").pk)
    assert "The owner removed you" in get_a_card(vic, build.project).text


@pytest.mark.slow
def test_a_copy_needs_a_live_app_an_account_and_a_press(build, monkeypatch):
    url, vic = f"/p/{build.make_public().project.slug}/copy/", client_of("vic")
    copies = owned_by(User.objects.get(username="vic"))
    assert vic.post(url).status_code == 404
    build.until("live")
    assert Client().post(url).url == f"/accounts/login/?next={url}"
    assert vic.get(url).status_code == 200 and not copies.exists()
    monkeypatch.setattr(views, "STARTS", replace(views.STARTS, name="copies", times=1))
    assert "This copy is yours" in vic.post(url, follow=True).text
    assert (vic.post(url).status_code, copies.count()) == (429, 1)
