import io
import json

import pytest
from django.core.exceptions import RequestDataTooBig

from apps.api.media import MOST_VALUES, StrictJsonParser


def parse(text):
    return StrictJsonParser().parse(io.BytesIO(text.encode()))


@pytest.mark.parametrize("item", ["1", "{}", '"a"'])
def test_too_many_values_are_refused_before_the_body_is_parsed(item):
    with pytest.raises(RequestDataTooBig):
        parse('{"goal": [' + f"{item}," * MOST_VALUES + "not JSON")


def test_commas_in_a_text_are_not_values():
    body = {"text": '\\",' * 2 * MOST_VALUES}
    assert parse(json.dumps(body)) == body
