from datetime import UTC, datetime, timedelta

from apps.dashboard.estimate import CELLS_A_CARD, Finished, estimate
from apps.swarm import cards

START = datetime(2030, 1, 1, tzinfo=UTC)


def finished(opened, at, kind="tests", worker=1):
    return Finished(START + timedelta(seconds=at), START + timedelta(seconds=opened), worker, kind)


A_MINUTE_EACH = [finished(0, 60, "plan"), finished(600, 660, "design")]


def bees(count):
    return [(kind, f"Bee{number}") for number in range(count) for kind in ("tests", "bee")]


def minutes(found):
    return {each.contributors: each.seconds / 60 for each in found.forecasts}


def test_one_card_is_too_little_to_measure():
    found = estimate([finished(0, 60)] * 6, bees(2))
    assert (found.left, found.cell_seconds, found.forecasts) == (4, None, ())


def test_cells_share_the_time_of_their_card_and_queueing_is_not_work():
    assert estimate([finished(0, 120)] * 4 + [finished(0, 180)] * 2, []).cell_seconds == 30


def test_people_who_work_at_once_are_timed_apart():
    assert estimate([finished(0, 60, worker=1), finished(0, 62, worker=2)], []).cell_seconds == 61


def test_one_card_left_overnight_does_not_set_the_pace():
    assert estimate([*A_MINUTE_EACH, finished(700, 50_000)], []).cell_seconds == 60


def test_a_kind_that_has_been_measured_enough_has_its_own_pace():
    quick_tests = [finished(700, 730)] * 3
    slow_bees = [finished(730, 1630, "bee")] * 3
    found = estimate([*A_MINUTE_EACH, *quick_tests, *slow_bees], [*bees(1), ("review", "")])
    assert found.forecasts[0].seconds == 10 + 300 + 60


def test_work_that_must_be_done_in_turn_gains_nothing_from_a_crowd():
    found = estimate(A_MINUTE_EACH, [*bees(1), ("repair", ""), ("review", "")])
    assert (set(minutes(found).values()), found.enough) == ({4}, 1)


def test_people_help_until_each_chain_of_cards_has_one():
    found = estimate(A_MINUTE_EACH, [*bees(18), ("screen", "ScreenBee"), ("review", "")])
    assert minutes(found) == {1: 38, 2: 20, 3: 14, 4: 13, 5: 13, 6: 13, 7: 13, 8: 13}
    assert found.enough == 4


def test_a_librarys_features_are_reviewed_side_by_side():
    found = estimate(A_MINUTE_EACH, [("review", "1"), ("review", "2")], is_library=True)
    assert (minutes(found)[1], minutes(found)[2], found.enough) == (2, 1, 2)


def test_a_library_deals_one_cell_to_a_card():
    found = estimate(A_MINUTE_EACH, [*bees(3), ("review", "1")], is_library=True)
    assert (minutes(found)[1], minutes(found)[3], found.enough) == (7, 3, 3)


def test_a_large_project_is_forecast_for_large_crowds():
    found = estimate(A_MINUTE_EACH, bees(1200))
    assert (minutes(found)[1], minutes(found)[100], found.enough) == (2400, 24, None)


def test_the_estimate_deals_cards_as_the_pipeline_does():
    assert cards._CAPACITY // cards._SHARES["tests"] == cards._CAPACITY // cards._SHARES["bee"] == CELLS_A_CARD
