import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzzing.targets import TARGETS, drawn, screen
from tests.fuzzing.values import EXAMPLES, texts, values


def texts_for(name):
    return st.lists(st.sampled_from(TARGETS[name].words) | st.text(max_size=2), max_size=25).map("".join)


@pytest.mark.slow
@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=EXAMPLES, deadline=None)
@given(data=st.data())
def test_a_parser_keeps_its_promises_for_any_text(name, data):
    TARGETS[name].check(data.draw(texts_for(name)))


def _element(tag, attributes, children):
    return f"<{tag}{''.join(attributes)}>{''.join(children)}<//>"


_words = TARGETS["screen"].words
_tags = st.sampled_from([word[1:-1] for word in _words if word[0] + word[-1] == "<>" and word[1:-1].isalpha()])
_attributes = st.lists(st.sampled_from([word for word in _words if "=" in word[1:]]), max_size=3)
_leaves = st.sampled_from(["§", "Add"]) | _attributes.map(lambda each: f"<input{''.join(each)} />")
trees = st.recursive(_leaves, lambda inner: st.builds(_element, _tags, _attributes, st.lists(inner, max_size=3)))


@pytest.mark.slow
@settings(max_examples=EXAMPLES, deadline=None)
@given(trees, values | st.sampled_from(["javascript:a()", "number", "checkbox", "radio", "date"]))
def test_any_tree_with_any_value_is_refused_or_is_harmless(tree, value):
    screen(tree, value)


@pytest.mark.slow
@settings(max_examples=EXAMPLES, deadline=None)
@given(texts.filter(bool))
def test_a_value_is_drawn_as_exactly_its_text(text):
    [node] = drawn("<p title=§>§</p>", text)
    assert (node["attrs"], node["children"]) == ({"title": text}, [text])
