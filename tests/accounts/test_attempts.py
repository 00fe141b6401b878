from datetime import timedelta

import pytest
import redis
from django.test import RequestFactory

from apps.accounts.attempts import Limit
from apps.accounts.models import User
from tests.services import Redis


def tries(limit, person, count):
    request = RequestFactory().post("/")
    request.user = User(pk=person)
    return sum(limit.allows(request) for _try in range(count))


def test_someone_past_their_own_limit_spends_no_more_of_their_neighbours():
    limit = Limit("test", 2, timedelta(hours=1), people=3)
    assert [tries(limit, person, 10) for person in (1, 2, 3, 4)] == [2, 2, 2, 0]


@pytest.mark.slow
def test_a_count_that_expires_just_as_it_is_raised_still_ends(settings, monkeypatch):
    """Django asks Redis whether the key exists and then raises it, which would make one that never expires."""
    with Redis() as service:
        backend = "django.core.cache.backends.redis.RedisCache"
        settings.CACHES = {"default": {"BACKEND": backend, "LOCATION": service.start().url}}
        limit = Limit("test", 2, timedelta(hours=1))
        tries(limit, 1, 1)
        monkeypatch.setattr(redis.Redis, "exists", redis.Redis.delete)
        tries(limit, 1, 1)
        with redis.Redis.from_url(service.url) as client:
            assert [client.ttl(key) > 0 for key in client.scan_iter("*tries*")] == [True, True]
