import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from apps.sandbox.guest import Guest
from apps.sandbox.machine import machine
from tests.sandbox.guest import BEE, bee_source, bundle, evaluate, run
from tests.sandbox.relay import bee_step, dance_guest, results

STORE = {"kind": "store", "alias": "store.get"}


class Host:
    def __init__(self, result):
        self.result, self.log = result, []

    def answer(self, question):
        self.log.append(question["op"])
        return {"result": self.result()}

    def restart(self):
        self.log.append("restart")


def test_the_hosts_answer_is_the_steps_result():
    assert results([STORE], {}, host=Host(lambda: {"a": "🐝\0"})) == [{"a": "🐝\0"}]


def test_the_host_is_told_when_a_request_runs_again():
    host = Host(lambda: 1)
    assert results([STORE, bee_step("LoopBee")], {"LoopBee": "for (;;);"}, host=host) == [1, None]
    assert host.log == ["store", "restart", "store"]


def test_an_answer_too_large_for_the_guest_fails_only_its_step():
    answers = iter(["a" * (17 << 20), 2])
    assert results([STORE, STORE], {}, host=Host(lambda: next(answers))) == [None, 2]


@pytest.mark.parametrize("fault", [LookupError("lost"), KeyboardInterrupt()])
def test_a_hosts_exception_reaches_the_caller_and_leaves_no_trace(fault):
    def fail():
        raise fault

    guest, failing = dance_guest([STORE, STORE], {}), Host(fail)
    before = guest.call("start", dance="RelayDance", host=Host(lambda: 1))
    with pytest.raises(type(fault)) as raised:
        guest.call("start", dance="RelayDance", host=failing)
    assert raised.value is fault
    assert failing.log == ["store"]
    assert guest.call("start", dance="RelayDance", host=Host(lambda: 1)) == before


def test_a_host_cannot_call_a_guest_while_it_answers():
    with pytest.raises(RuntimeError, match="while it answers"):
        results([STORE], {}, host=Host(lambda: evaluate("1")))
    assert evaluate("1") == 1


def test_threads_inside_one_guest_at_once_each_get_their_own_answer_or_exception():
    guest, together = dance_guest([STORE], {}), threading.Barrier(4, timeout=30)

    def call(number):
        def answer():
            together.wait()
            if number % 2:
                raise LookupError(number)

        try:
            return guest.call("start", dance="RelayDance", host=Host(answer))["status"]
        except LookupError as error:
            return error.args[0]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(call, range(8))) == ["done", 1, "done", 3, "done", 5, "done", 7]


def test_every_thread_gives_the_same_reply_and_count():
    body = "const down = () => down() + 1; return [payload, payload % 3 ? new ArrayBuffer(payload << 20) : down()];"
    guest = Guest(bundle(bee_source(body)))

    def call(number):
        return guest.call("bee", bee=BEE, payload=number)

    numbers = [1, 2, 3, 4, 10, 100] * 4
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(call, numbers)) == [call(number) for number in numbers]


def test_nothing_of_one_call_is_in_memory_during_the_next():
    other = Guest(bundle(bee_source("")))
    run("return Array.from({ length: 1000 }, (_, n) => payload.repeat(50) + n).length;", " " * 40 + "confidential")
    assert b"confidential" in bytes(machine()._memory)
    other.call("bee", bee=BEE, payload=0)
    assert b"confidential" not in bytes(machine()._memory)
