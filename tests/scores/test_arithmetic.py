import random

from apps.scores.arithmetic import CHEAP, LOW, NEUTRAL, SLOW, WEIGHTS, Runner, Voice, efficiency, scored, staying

BEST = dict.fromkeys(WEIGHTS, 1)
CRASHING = {"correct": 0, "goal": 1, "efficient": 1, "reused": 1}


def total(*voices):
    return scored(voices)[0]


def test_more_pleased_owners_score_higher_and_popularity_does_not_excuse_crashing():
    totals = [total(*(Voice(owner, BEST) for owner in range(count))) for count in (0, 1, 3, 30)]
    assert totals[0] == NEUTRAL and totals == sorted(set(totals)) and totals[-1] > 95
    assert total(Voice(1, CRASHING)) < NEUTRAL
    assert total(*(Voice(owner, CRASHING) for owner in range(30))) < LOW


def test_neither_its_makers_nor_a_second_project_of_one_owner_can_raise_a_score():
    chance = random.Random(1)

    def parts():
        return {name: chance.random() for name in WEIGHTS}

    for _try in range(300):
        voices = [Voice(owner, parts()) for owner in range(chance.randrange(1, 4))]
        for more in (Voice(9, parts(), is_maker=True), Voice(0, parts())):
            assert total(*voices, more) <= total(*voices)
    assert total(Voice(0, BEST, is_maker=True)) == NEUTRAL > total(Voice(0, CRASHING, is_maker=True))


def test_efficiency_falls_from_cheap_to_the_limit():
    assert efficiency(0) == efficiency(CHEAP) == 1 > efficiency(SLOW) > efficiency(50_000_000) == efficiency(10**9) == 0


def test_the_best_stay_and_newcomers_take_turns_by_owner_unless_they_have_done_badly():
    old = [Runner(key, 1, score, False) for key, score in enumerate((90, 80, 70))]
    flood = [Runner(key, 2, NEUTRAL, True) for key in range(20, 30)]
    others = [Runner(10, 3, NEUTRAL, True), Runner(40, 4, LOW - 1, True)]
    assert staying([*old, *flood, *others], 2) == {0, 1, 29, 10}
