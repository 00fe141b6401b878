import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from apps.client.engine import calling
from apps.client.engine.calls import Request
from apps.client.engine.pool import Pool
from apps.client.engine.sources import Model
from apps.client.home import Home
from apps.llm.providers.exchange import Trouble
from apps.signing.keyring import Unusable
from tests.client.engine.lent import Catalogue, lend
from tests.llm.service import KEY, Fails, Says

SWARM, MINE = Request(3000), Request(3000, is_personal=True)
NOON, DAY = 1_800_014_400, 86_400


class Clock:
    now = NOON

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def pool(tmp_path, clock):
    return Pool(Home(tmp_path), clock)


def ids(pool, request=SWARM):
    return [each.id for each in pool.candidates(request)]


def reserve(pool, request=SWARM):
    return next((pool.reserve(each, request) for each in pool.candidates(request)), None)


def test_three_tenths_of_a_quota_are_the_persons_whatever_asks_at_once(pool, clock):
    lend(pool.home, per_day=10)
    [choice] = pool.candidates(SWARM)
    with ThreadPoolExecutor(6) as threads:
        calls = list(threads.map(lambda _n: Pool(Home(pool.home.folder), clock).reserve(choice, SWARM), range(12)))
    assert sum(map(bool, calls)) == 7
    assert [bool(reserve(pool, MINE)) for _n in range(4)] == [True, True, True, False]
    clock.now -= DAY
    assert not ids(pool)
    clock.now += 2 * DAY
    assert pool.lent()[0].calls.swarm == 7


@pytest.mark.parametrize(("by_model", "left"), [(True, ["free/b"]), (False, [])])
def test_a_quota_is_the_keys_or_each_models(pool, by_model, left):
    lend(pool.home, "free", Model("a", 9000), Model("b", 8000), per_day=2, is_counted_by_model=by_model)
    reserve(pool)
    assert ids(pool) == left


def test_a_paid_call_is_made_only_if_its_worst_case_fits(pool, clock):
    model = Model("m", 100_000, most_tokens=1000, price_in=100, price_out=680)
    lend(pool.home, "paid", model, kind="paid")
    assert not ids(pool) and not ids(pool, MINE)
    lend(pool.home, "paid", model, kind="paid", budget=2)
    call = reserve(pool)
    assert call.reserved == pytest.approx(1)
    assert not ids(pool) and ids(pool, MINE)
    pool.settle(call, 1000, 100)
    assert pool.lent()[0].money.swarm == pytest.approx(1.4 - 0.168)
    late = reserve(pool)
    clock.now += 31 * DAY
    reserve(pool)
    pool.settle(late, 0, 0)
    assert pool.lent()[0].money.personal == pytest.approx(1)


def test_a_paid_model_with_no_price_is_never_called(pool):
    lend(pool.home, kind="paid", budget=5)
    assert not ids(pool, MINE)


def test_models_are_chosen_by_size_tier_cost_and_record(pool):
    lend(pool.home, "free", Model("tiny", 2000), Model("small", 8000), Model("large", 90_000))
    lend(pool.home, "local", kind="local")
    lend(pool.home, "sub", Model("m", 200_000, "frontier"), kind="subscription")
    assert ids(pool) == ["free/large", "free/small", "local/m", "sub/m"]
    assert ids(pool, replace(SWARM, tier="standard"))[0] == "sub/m"
    large, small, local, _sub = pool.candidates(SWARM)
    assert small.most_tokens == 6800
    pool.judged(large, has_passed=False)
    pool.judged(local, has_passed=True)
    assert ids(pool) == ["local/m", "free/small", "free/large", "sub/m"]
    assert ids(pool, replace(MINE, model="m")) == ["local/m", "sub/m"]
    assert ids(pool, replace(SWARM, allowed={"kinds": ["free", "paid"], "names": ["SM*", "m"]})) == ["free/small"]


def test_back_off_doubles_until_an_answer_and_retry_after_comes_first(pool, clock):
    lend(pool.home)
    waits = []
    for retry_after in (0, 0, 7, 0):
        pool.refused(reserve(pool), Trouble.RATE_LIMITED, retry_after)
        assert not ids(pool)
        waits.append(pool.seconds_to_wait(SWARM))
        clock.now += waits[-1]
    pool.answered(call := reserve(pool))
    pool.refused(call, Trouble.OVERLOADED)
    assert [*waits, pool.seconds_to_wait(SWARM)] == [15, 30, 7, 120, 15]


def test_a_request_that_is_too_long_or_the_persons_own_mistake_costs_no_model(pool):
    lend(pool.home)
    assert pool.refused(reserve(pool, MINE), Trouble.BAD_REQUEST) == ""
    pool.refused(reserve(pool), Trouble.TOO_LONG)
    assert not ids(pool) and ids(pool, Request(2999))


def test_the_person_comes_first_and_for_ten_seconds_after(pool, clock):
    lend(pool.home)
    with pool.personal():
        clock.now += 60
        assert not reserve(pool) and reserve(pool, MINE)
    clock.now += 9
    assert not reserve(pool)
    clock.now += 1
    assert reserve(pool)


def google(status, message, *details):
    class Listed(Fails):
        def send(self, handler):
            handler.begin(self.status, {"Content-Type": "application/json"})
            handler.wfile.write(json.dumps([{"error": self.error}]).encode())

    return Listed(status, {"code": status, "message": message, "details": details})


@pytest.mark.parametrize(
    ("failure", "left", "seconds"),
    [
        (Fails(401, {"message": f"Bad key {KEY}"}), [], DAY),
        (google(400, "API key not valid. Please pass a valid API key."), [], DAY),
        (Fails(404, {"message": f"No such model for {KEY}"}), ["free/b"], DAY),
        (Fails(429, headers={"Retry-After": "42"}), ["free/b"], 42),
        (google(429, "You exceeded your current quota", {"retryDelay": "33.5s"}), ["free/b"], 34),
        (Fails(429, {"message": "Rate limit exceeded: free-models-per-day"}), [], DAY / 2),
    ],
)
def test_a_refusal_sets_the_key_or_the_model_aside_and_costs_no_quota(pool, failure, left, seconds):
    with Catalogue() as service:
        lend(pool.home, "free", Model("a", 9000), Model("b", 8000), address=service.address, key=KEY, per_day=10)
        service.script = [failure]
        _reply, line = calling.ask(pool, reserve(pool), "Hello")
    assert "is set aside until" in line and KEY not in line + pool.home.path("usage").read_text()
    assert ids(pool) == left
    assert (pool.lent()[0].aside_until - NOON, pool.lent()[0].calls.personal) == (seconds, 10)
    pool.restore("free")
    assert len(ids(pool)) == 2


def test_a_service_that_refuses_stream_options_is_asked_without_them(pool):
    with Catalogue() as service:
        lend(pool.home, address=service.address)
        service.script = [Fails(422, {"message": "stream_options: Extra inputs are not permitted"}), Says("Hi")]
        assert calling.ask(pool, reserve(pool), "Hello")[0].text == "Hi"
    assert ["stream_options" in each.body for each in service.requests] == [True, False]


@pytest.mark.parametrize("text", ["{", "[]", json.dumps({"a": {"key": KEY}})])
def test_a_damaged_file_is_named_and_not_quoted(pool, text):
    pool.home.path("engine").write_text(text)
    with pytest.raises(Unusable, match=r"engine\.json is damaged") as raised:
        pool.lent()
    assert KEY not in str(raised.value)
