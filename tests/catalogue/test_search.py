from apps.catalogue.listing import set_listed
from apps.catalogue.search import search
from tests.catalogue.hub import bee_of


def names(*args, **options):
    return [item.name for item in search(*args, **options)]


def test_items_are_found_by_words_kind_and_type_only_while_they_are_listed_and_public(source):
    assert names("tidying the titles")[0] == "CleanTitleBee"
    assert set(names("task", kind="dance")) == {"AddTaskDance", "RemoveTaskDance"}
    assert names("volcano") == []
    by_type = {"CleanTitleBee", "TitleHoney", "AddTaskDance"}
    assert set(names(honey="TitleHoney")) == set(names("title", honey="TitleHoney")) == by_type
    first, second = search(limit=2)
    assert search(limit=1, before=first.id) == [second]
    set_listed([bee_of(source)], False)
    assert names("title", kind="bee") == names(kind="bee") == []
    set_listed([bee_of(source)], True)
    assert names("title", kind="bee") == names(kind="bee") == ["CleanTitleBee"]
    source.act("make_private")
    assert names("title") == names() == []
