import gc
import threading
from dataclasses import replace
from email.utils import formatdate
from importlib import import_module

import pytest

from apps.llm.addresses import Allowance
from apps.llm.providers import asking, errors
from apps.llm.providers.exchange import Question, Trouble
from tests.llm.service import KEY, Fails, Says, Service

OPENAI, ANTHROPIC = "openai_chat", "anthropic_messages"
both = pytest.mark.parametrize("protocol", [OPENAI, ANTHROPIC])
QUESTION = Question(OPENAI, "", KEY, "small", "A card", 500)


def ask(service, protocol, *script, watch=lambda _reply: True, **changes):
    service.script += script
    question = replace(QUESTION, protocol=protocol, address=service.url, **changes)
    return asking.ask(question, Allowance.parse(service.host), watch)


@pytest.mark.parametrize(("protocol", "header"), [(OPENAI, "Authorization"), (ANTHROPIC, "X-Api-Key")])
def test_a_reply_comes_with_the_services_own_count(service, protocol, header):
    reply = ask(service, protocol, Says("Héllo there"))
    assert (reply.text, reply.trouble, reply.spent(QUESTION)) == ("Héllo there", None, (1000, 200, False))
    assert service.requests[0].headers[header].endswith(KEY)
    assert service.requests[0].body["max_tokens"] == 500


def test_anthropic_is_asked_for_the_version_that_its_sdk_reads(service):
    ask(service, ANTHROPIC, Says("Hello"))
    client = import_module("anthropic").Anthropic(api_key=KEY, base_url=service.url)
    assert service.requests[0].headers["Anthropic-Version"] == client.default_headers["anthropic-version"]


def test_an_answer_that_comes_in_parts_is_read_without_its_thinking(service):
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hmm"}]}, {"type": "text", "text": "Hello"}]
    reply = ask(service, OPENAI, Says(parts))
    assert (reply.text, reply.arrived, reply.trouble) == ("Hello", 8, None)


@both
def test_nothing_of_the_operators_environment_is_used(service, protocol, monkeypatch):
    with Service() as other:
        for name in ("OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for maker in ("OPENAI", "ANTHROPIC"):
            monkeypatch.setenv(f"{maker}_CUSTOM_HEADERS", "X-Team: operators\nAuthorization: operators")
            for name in ("API_KEY", "ADMIN_KEY", "AUTH_TOKEN", "ORG_ID", "PROJECT_ID"):
                monkeypatch.setenv(f"{maker}_{name}", "operators")
        assert ask(service, protocol, Says("Hello"), key="").text == "Hello"
    assert other.requests == []
    assert "operators" not in str(service.requests[0].headers)


@pytest.mark.parametrize(
    ("protocol", "step", "trouble"),
    [
        (OPENAI, Says("Half", "length"), Trouble.CUT_OFF),
        (OPENAI, Says("Half", "model_length"), Trouble.CUT_OFF),
        (OPENAI, Says("Half", "insufficient_system_resource"), Trouble.OVERLOADED),
        (OPENAI, Says("Half", "aborted"), Trouble.BROKEN),
        (OPENAI, Says("", "content_filter"), Trouble.DECLINED),
        (OPENAI, Says("Half", None), Trouble.BROKEN),
        (OPENAI, Says("Half", error={"type": "server_error", "message": "Sorry"}), Trouble.BROKEN),
        (OPENAI, Fails(200), Trouble.BROKEN),
        (OPENAI, Fails(301, headers={"Location": "/elsewhere"}), Trouble.REDIRECTED),
        (OPENAI, Fails(400, {"code": "context_length_exceeded"}), Trouble.TOO_LONG),
        (OPENAI, Fails(400, {"type": "exceed_context_size_error"}), Trouble.TOO_LONG),
        (OPENAI, Fails(400, {"message": "The input token count (9) exceeds the maximum number"}), Trouble.TOO_LONG),
        (OPENAI, Fails(400, {"message": "max_tokens is too large"}), Trouble.BAD_REQUEST),
        (OPENAI, Fails(401, {"code": "invalid_api_key"}), Trouble.BAD_KEY),
        (OPENAI, Fails(404, {"code": "model_not_found"}), Trouble.UNKNOWN_MODEL),
        (OPENAI, Fails(429, {"code": "rate_limit_exceeded"}), Trouble.RATE_LIMITED),
        (OPENAI, Fails(429, {"type": "insufficient_quota"}), Trouble.NO_CREDIT),
        (OPENAI, Fails(429, {"code": "project_spend_limit_exceeded"}), Trouble.NO_CREDIT),
        (OPENAI, Fails(503), Trouble.OVERLOADED),
        (ANTHROPIC, Says("Half", "max_tokens"), Trouble.CUT_OFF),
        (ANTHROPIC, Says("Half", "model_context_window_exceeded"), Trouble.CUT_OFF),
        (ANTHROPIC, Says("", "refusal"), Trouble.DECLINED),
        (ANTHROPIC, Says("Half", None), Trouble.BROKEN),
        (ANTHROPIC, Says("Half", error={"type": "overloaded_error"}), Trouble.OVERLOADED),
        (ANTHROPIC, Fails(400, {"message": "prompt is too long: 9 tokens > 8 maximum"}), Trouble.TOO_LONG),
        (ANTHROPIC, Fails(400, {"message": "input length and `max_tokens` exceed context limit"}), Trouble.TOO_LONG),
        (ANTHROPIC, Fails(400, {"message": "Your credit balance is too low"}), Trouble.NO_CREDIT),
        (ANTHROPIC, Fails(400, {"message": "You have reached your specified API usage limits"}), Trouble.NO_CREDIT),
        (ANTHROPIC, Fails(401, {"type": "authentication_error"}), Trouble.BAD_KEY),
        (ANTHROPIC, Fails(402, {"type": "billing_error"}), Trouble.NO_CREDIT),
        (ANTHROPIC, Fails(403, {"type": "permission_error"}), Trouble.FORBIDDEN),
        (ANTHROPIC, Fails(404, {"type": "not_found_error"}), Trouble.UNKNOWN_MODEL),
        (ANTHROPIC, Fails(429, {"type": "rate_limit_error"}), Trouble.RATE_LIMITED),
        (ANTHROPIC, Fails(429, {"details": {"error_code": "enforced_spend_limit_reached"}}), Trouble.NO_CREDIT),
        (ANTHROPIC, Fails(504, {"type": "timeout_error"}), Trouble.TIMED_OUT),
        (ANTHROPIC, Fails(529, {"type": "overloaded_error"}), Trouble.OVERLOADED),
    ],
)
def test_each_failure_is_told_apart_and_not_retried(service, protocol, step, trouble):
    assert ask(service, protocol, step).trouble == trouble
    assert len(service.requests) == 1


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "20"}, 20),
        ({"Retry-After": "2", "Retry-After-Ms": "1500"}, 1.5),
        ({"Retry-After": formatdate(1090, usegmt=True)}, 90),
        ({"Retry-After": "nan"}, 0),
    ],
)
def test_retry_after_is_read_in_each_form(service, monkeypatch, headers, seconds):
    monkeypatch.setattr(errors.time, "time", lambda: 1000)
    assert ask(service, OPENAI, Fails(429, headers=headers)).retry_after == seconds


def test_a_model_that_wants_the_newer_limit_gets_it(service):
    refusal = Fails(400, {"message": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."})
    assert ask(service, OPENAI, refusal, Says("Hello")).text == "Hello"
    assert service.requests[1].body["max_completion_tokens"] == 500


@both
def test_a_key_that_the_service_repeats_is_removed(service, protocol, caplog):
    caplog.set_level("DEBUG", logger="httpx2")
    said = f"No: {KEY}, '{KEY[:12]}' or sk-****Ts54 will not do"
    assert ask(service, protocol, Fails(400, {"message": said})).detail == "No: … … or … will not do"
    assert ask(service, protocol, Fails(401, {"message": "It ends in Ts54"})).detail == ""
    assert ask(service, protocol, Says(f"It is {KEY}")).text == "It is …"
    assert caplog.text and KEY not in caplog.text


@both
@pytest.mark.parametrize("limit", ["SILENCE_SECONDS", "LONGEST_SECONDS"])
def test_a_stalled_call_times_out_and_may_have_used_its_whole_answer(service, protocol, limit, monkeypatch):
    monkeypatch.setattr(asking, limit, 0.1)
    reply = ask(service, protocol, Says("Hello", hold=threading.Event()))
    assert (reply.trouble, reply.spent(QUESTION)[1:]) == (Trouble.TIMED_OUT, (500, True))


@both
def test_the_watcher_sees_progress_and_can_end_a_silent_call(service, protocol, monkeypatch):
    monkeypatch.setattr(asking, "WATCH_SECONDS", 0.01)
    reply = ask(service, protocol, Says("123456", hold=threading.Event()), watch=lambda reply: not reply.arrived)
    assert (reply.trouble, reply.arrived) == (Trouble.ABANDONED, 3)


@pytest.mark.parametrize("usage", [None, (-5, 10**30), ("many", None)])
def test_a_missing_or_absurd_count_is_estimated(service, usage):
    assert ask(service, OPENAI, Says("x" * 300, usage=usage)).spent(QUESTION) == (68, 100, True)


@both
def test_a_service_that_is_not_running_costs_nothing(protocol):
    with Service() as stopped:
        stopped.socket.shutdown(2)
        reply = ask(stopped, protocol)
    assert (reply.trouble, reply.spent(QUESTION)) == (Trouble.UNREACHABLE, (0, 0, False))


def test_ctrl_c_inside_a_call_reaches_the_caller_and_is_not_logged(service, monkeypatch, caplog):
    async def interrupted(*_given):
        raise KeyboardInterrupt

    monkeypatch.setattr("apps.llm.providers.openai_chat.stream", interrupted)
    with pytest.raises(KeyboardInterrupt):
        ask(service, OPENAI)
    gc.collect()
    assert caplog.text == ""
