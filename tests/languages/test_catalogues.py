"""When one of these fails, `python -m tests.languages` refreshes the catalogues and lists what is left to do."""

import gettext
import io
import re

import pytest

from tests.languages.catalogues import Translations, locales, stale, stored_list
from tests.languages.libraries import is_translated_by_library, shown_by_libraries
from tests.languages.messages import Marked, Message, in_javascript, in_python, in_template
from tests.languages.unmarked import unmarked_in, unmarked_text

GREETING = Message("Hello, <b>%(name)s</b>.")


@pytest.fixture(scope="module", params=locales())
def translations(request):
    return Translations(request.param)


def test_every_message_is_translated(translations):
    assert len(translations.wanted) > 1500
    assert translations.missing() == {}


def test_no_translation_is_fuzzy_or_loses_a_placeholder_or_a_tag(translations):
    assert list(translations.faults()) == []


def test_the_files_are_those_that_the_source_and_the_translations_make(translations):
    assert stale(translations.files() | stored_list()) == []


def test_no_template_shows_words_that_are_not_marked():
    assert list(unmarked_text()) == []


def test_chinese_has_full_width_punctuation():
    narrow = re.compile(r"[\u4e00-\u9fff][,;:?!]|[\u4e00-\u9fff]\.(?!\w)")
    assert [texts for texts in Translations("zh_Hans").texts.values() if narrow.search(texts[0])] == []


def test_what_libraries_show_is_wanted_unless_they_translate_it(translations):
    shown = {each.message for each in shown_by_libraries()}
    assert {"Sign In", "This field is required.", "Passkey"} <= {each.id for each in shown}
    gaps = {each for each in shown if not is_translated_by_library(each, translations.locale)}
    assert gaps and gaps < shown and gaps <= {each.message for each in translations.wanted}


def translations_in(folder, entry):
    (messages := folder / "zh_Hans" / "LC_MESSAGES").mkdir(parents=True)
    (messages / "django.po").write_text(f'msgid "A"\nmsgstr "甲"\n\n{entry}\n', encoding="utf-8")
    return Translations("zh_Hans", folder, [Marked("django", GREETING, "page.html")])


@pytest.mark.parametrize(
    ("flag", "text", "is_missing", "is_faulty"),
    [
        ("", "您好，<b>%(name)s</b>。", False, False),
        ("", "", True, False),
        ("#, fuzzy\n", "您好，<b>%(name)s</b>。", False, True),
        ("", "您好，<b>%(who)s</b>。", False, True),
        ("", "您好，<b>%(name)s。", False, True),
        ("", "您好，<b>%(name)s</b><a href='/'>。", False, True),
        ("", "100% 好，<b>%(name)s</b>。", False, True),
    ],
)
def test_each_kind_of_bad_entry_is_noticed(tmp_path, flag, text, is_missing, is_faulty):
    found = translations_in(tmp_path, f'{flag}msgid "{GREETING.id}"\nmsgstr "{text}"')
    assert (bool(found.missing()), bool(list(found.faults()))) == (is_missing, is_faulty)


def test_a_translation_that_was_edited_and_not_compiled_is_noticed(tmp_path):
    files = translations_in(tmp_path, f'msgid "{GREETING.id}"\nmsgstr "您好，<b>%(name)s</b>。"').files()
    for path, content in files.items():
        path.write_bytes(content.replace("您".encode(), "你".encode()) if path.name == "django.po" else content)
    files = Translations("zh_Hans", tmp_path, [Marked("django", GREETING, "page.html")]).files()
    assert stale(files) == ["django.mo"]
    compiled = next(content for path, content in files.items() if path.name == "django.mo")
    assert gettext.GNUTranslations(io.BytesIO(compiled)).gettext(GREETING.id).startswith("你好")


def test_messages_are_found_in_each_kind_of_source():
    python = '_("One")\nngettext("A cat", "Cats", n)\ntranslation.pgettext("verb", "Open")\n_(name)'
    assert [each for _name, each in in_python(python)] == [
        Message("One"),
        Message("A cat", "Cats"),
        Message("Open", context="verb"),
    ]
    template = """{% translate "It's 5%" %} {{ x|default:_("None") }} {% translate "May" context "month" %}
        {% blocktranslate count n=2 %}{{ n }} cat{% plural %}{{ n }} "cats"{% endblocktranslate %}"""
    assert list(in_template(template)) == [
        Message("It's 5%%"),
        Message("None"),
        Message("May", context="month"),
        Message("%(n)s cat", '%(n)s "cats"'),
    ]
    assert list(in_javascript('f(gettext("One"), english("Two %(n)s", { n }));')) == [
        Message("One"),
        Message("Two %(n)s"),
    ]


def test_words_in_a_template_are_noticed_wherever_a_person_meets_them():
    marked = '<a class="big" title="{% translate "Go" %}">{% blocktranslate %}Go on{% endblocktranslate %} Waggle</a>'
    assert unmarked_in(f'{marked} <code>waggle serve</code> <i translate="no">Ollama</i> {{# a note #}}') == []
    assert unmarked_in('<p aria-label="Menu">{% if x %}Go on{% endif %}</p><input placeholder="Name">') == [
        "Menu",
        "Go on",
        "Name",
    ]
