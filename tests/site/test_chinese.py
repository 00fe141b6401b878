import pytest

from tests.languages.leaks import english_in
from tests.site.world import World, pages_of, projects_under_way

# The sample app's own labels and field, the operator's username, and words of the sample team's.
ITS_OWN = ("Add", "Remove", "Owner", "owner", "Cost", "The budget")


@pytest.mark.slow
def test_no_page_shows_waggles_english_to_someone_who_reads_chinese(quick_gate):
    """The projects were built in English, so this covers what was stored as well."""

    def say(_purpose):
        return "一句话"

    world, leaks = World(say, is_public=True), {}
    for person, url in [*pages_of(world), *(("owner", url) for url in projects_under_way(say))]:
        # The API's reference is in English, and says so.
        if url == "/api/v1/docs/":
            continue
        response = world.client(person).get(url, headers={"Accept-Language": "zh-CN"})
        if response["Content-Type"].startswith("text/html") and (found := english_in(response.text, allowed=ITS_OWN)):
            leaks[url] = found
    assert not leaks, "\n".join(f"{url}: {found}" for url, found in leaks.items())
