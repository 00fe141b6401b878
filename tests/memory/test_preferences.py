import pytest

from apps.memory.models import Preference
from tests.api.calling import Caller
from tests.swarm.building import Build, Page

URL, EUROS = "/accounts/preferences/", "Show prices in <b>euros</b>"


def test_a_preference_is_on_its_owners_cards_until_it_is_deleted(build, settings):
    for _twice in range(2):
        assert build.client.post(URL, {"text": f" {EUROS}\n"}).url == URL
    page = build.page(URL)
    assert page.text.count(EUROS) == 1 and "b" not in page.tags
    assert EUROS in build.card.text and EUROS in Build("ann").card.text
    other = Build("bob")
    other.add("ann")
    assert EUROS not in other.card.text
    settings.MEMORY = False
    assert EUROS not in build.card.text and "turned memory off" in build.page(URL).text
    settings.MEMORY = True
    deletion = f"{URL}{Preference.objects.get().id}/delete/"
    assert other.client.post(deletion).status_code == 404 and EUROS in build.card.text
    assert build.client.post(deletion).url == URL and EUROS not in build.card.text


@pytest.mark.parametrize(
    "text, said", [(" ", "Write your preference"), ("x" * 201, "longer than 200"), ("8", "Delete one")]
)
def test_a_refused_preference_is_explained_and_not_lost(build, text, said):
    caller = Caller("ann")
    ids = [caller.post("me/preferences/", 201, text=f"{n}")["id"] for n in range(7)]
    refused = build.client.post(URL, {"text": text})
    assert said in Page(refused).text and f'value="{text}"' in refused.text
    assert said in caller.send("POST", "me/preferences/", {"text": text}).text
    caller.call("DELETE", f"me/preferences/{ids.pop()}/", status=204)
    assert [each["id"] for each in caller.rows("me/preferences/")] == ids
