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


def test_the_thread_that_worked_last_goes_next_unless_it_is_still_at_work_for_a_caller_who_left(monkeypatch):
    monkeypatch.setattr(pages, "_TURN_SECONDS", 0)
    began, ended = threading.Event(), threading.Event()

    def respond(is_slow):
        if is_slow:
            began.set()
            ended.wait(30)
        return threading.get_ident()

    async def one_after_another():
        handler = pages.Pages()
        handler._respond = respond
        before = {await handler._in_thread(False) for _request in range(3)}
        abandoned = asyncio.create_task(handler._in_thread(True))
        await asyncio.to_thread(began.wait, 30)
        await asyncio.sleep(0.01)
        abandoned.cancel()
        await asyncio.wait([abandoned])
        return before, await handler._in_thread(False)

    before, after = asyncio.run(one_after_another())
    ended.set()
    assert len(before) == 1 and after not in before
