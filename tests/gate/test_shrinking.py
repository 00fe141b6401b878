import pytest

from apps.gate.shrinking import shrink


@pytest.mark.parametrize(
    ("value", "fails", "smallest"),
    [
        (987654, lambda n: n >= 1000, 1000),
        (-73.25, lambda n: n < -2, -3),
        ([5, 80, 3, 41, 7], lambda each: any(n > 40 for n in each), [41]),
        ("Two  Words", lambda text: "  " in text, "  "),
        ({"a": True, "b": [{"c": "xyz", "d": 9}]}, lambda each: "'d'" in str(each), {"b": [{"d": 0}]}),
    ],
)  # fmt: skip
def test_it_finds_the_smallest_value_that_still_fails(value, fails, smallest):
    assert shrink(value, fails) == smallest


def test_it_stops_at_its_limit():
    tried = []
    assert shrink(list(range(500)), lambda each: tried.append(each), 20) == list(range(500))
    assert len(tried) == 20
