import asyncio
import threading
import time

import pytest
from django.conf import settings

from apps.operations import pages


def serve(respond, requests):
    async def all_at_once():
        handler = pages.Pages()
        handler._respond = respond
        return await asyncio.gather(*map(handler._in_thread, requests))

    return asyncio.run(all_at_once())


@pytest.mark.skipif(settings.LARGE, reason="PostgreSQL's requests wait for the network, and run side by side.")
def test_quick_requests_run_one_at_a_time_in_their_order(monkeypatch):
    monkeypatch.setattr(pages, "_TURN_SECONDS", 60)
    seen = []

    def respond(number):
        seen.append(number)
        time.sleep(0.01)
        seen.append(number)

    serve(respond, range(3))
    assert seen == [0, 0, 1, 1, 2, 2]


def test_a_request_that_waits_holds_up_no_other():
    answered = threading.Event()
    assert serve(lambda is_first: answered.wait(30) if is_first else answered.set(), [True, False]) == [True, None]
