import http.client
import json
import os
import sys
import threading
from contextlib import closing, suppress

import openai
import pytest

from apps.client.engine import sources
from apps.client.engine.calls import Request
from apps.client.engine.pool import Pool
from apps.client.engine.sources import Model, Source
from apps.client.engine.web import answering, endpoint
from apps.client.engine.web.access import endpoint_key
from apps.client.engine.web.serving import serving
from tests.client.web.running import HELLO, Answers, Stalls, Streams, delta, until
from tests.llm.service import KEY, Fails, Says

TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}]
CALL = {"id": "call_1", "type": "function", "function": {"name": "weather", "arguments": '{"in": "Oslo"}'}}


def refusal(engine, **asked):
    with pytest.raises(openai.APIStatusError) as raised:
        engine.chat(**asked)
    return raised.value


def words(chunks):
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)


def is_running(pid):
    with suppress(ProcessLookupError):
        os.kill(pid, 0)
        return True
    return False


def hold_open(port, key, **more):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    body = json.dumps({"messages": HELLO} | more)
    connection.request("POST", "/v1/chat/completions", body, {"Authorization": f"Bearer {key}"})
    return closing(connection)


def test_the_official_client_lists_the_models_and_chats(engine):
    first, second = engine.lend("first", Answers("你好"), per_day=10), engine.lend("second", Answers("Named"))
    assert [each.id for each in engine.client.models.list()] == ["auto", "first/m", "second/m"]
    said = engine.chat(temperature=0.5)
    assert (said.model, said.choices[0].message.content, said.usage.total_tokens) == ("first/m", "你好", 1200)
    assert first.requests[0].body == {"model": "m", "messages": HELLO, "temperature": 0.5, "max_tokens": 4000}
    assert first.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert engine.key not in str(first.requests[0].headers)
    assert engine.lent("first").calls.personal == 9
    assert engine.chat("second/m", max_completion_tokens=50).choices[0].message.content == "Named"
    assert second.requests[0].body["max_tokens"] == 50


def test_a_stream_arrives_as_it_is_written_and_has_usage_only_if_asked(engine):
    engine.lend("one", Says("abcd", hold=(hold := threading.Event())), Says("efgh"))
    chunks = engine.chat(stream=True)
    assert next(chunks).choices[0].delta.content == "ab"
    hold.set()
    assert words(chunks) == "cd"
    *_, last = engine.chat(stream=True, stream_options={"include_usage": True})
    assert (last.choices, last.usage.completion_tokens) == ([], 200)


@pytest.mark.parametrize("protocol", ["openai_chat", "anthropic_messages"])
def test_tool_calls_pass_both_ways(engine, protocol):
    rest = {"index": 0, "function": {"arguments": '"Oslo"}'}}
    start = CALL | {"index": 0, "function": {"name": "weather", "arguments": '{"in": '}}
    streamed = Streams(delta(role="assistant"), delta(tool_calls=[start]), delta("tool_calls", tool_calls=[rest]))
    service = engine.lend("one", streamed, Answers(None, {"tool_calls": [CALL]}), protocol=protocol)
    with engine.client.chat.completions.stream(model="auto", messages=HELLO, tools=TOOLS) as stream:
        assert stream.get_final_completion().choices[0].message.tool_calls[0].function.arguments == '{"in": "Oslo"}'
    messages = [
        {"role": "system", "content": [{"type": "text", "text": "Be brief."}]},
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "call_1", "content": "Snow"},
    ]
    assert engine.chat(messages=messages, tools=TOOLS).choices[0].message.tool_calls[0].to_dict() == CALL
    sent = service.requests[1]
    assert (sent.path, sent.body["messages"], sent.body["tools"]) == ("/v1/chat/completions", messages, TOOLS)


def test_it_falls_over_until_a_model_has_said_something(engine):
    engine.lend("limited", Fails(429, headers={"Retry-After": "40"}))
    engine.lend("silent", Streams(delta(role="assistant", content=""), {"error": {"message": "overloaded"}}))
    engine.lend("garbled", Streams(["no", "object"]))
    engine.lend("toolless", Fails(404, {"message": "No endpoints found that support tool use."}))
    engine.lend("good", Says("Fine"))
    chunks = list(engine.chat(stream=True, tools=TOOLS))
    assert (words(chunks), {each.model for each in chunks}) == ("Fine", {"good/m"})
    assert [each.source for each in engine.pool.lent() if each.aside] == ["limited", "silent", "garbled"]
    error = refusal(engine, model="limited/m")
    assert (error.code, 0 < int(error.response.headers["Retry-After"]) <= 40) == ("rate_limit_exceeded", True)


@pytest.mark.parametrize("error", [None, {"message": "It fell over"}])
def test_a_stream_that_breaks_off_ends_in_an_error_and_no_other_model_goes_on(engine, error):
    engine.lend("one", Says("abcd", ending=None, error=error))
    other, chunks = engine.lend("other"), engine.chat(stream=True)
    assert words([next(chunks), next(chunks)]) == "abcd"
    with pytest.raises(openai.APIError, match="one/m"):
        next(chunks)
    assert other.requests == []


def test_a_faulty_request_is_tried_on_few_models_and_sets_none_aside(engine):
    models = tuple(Model(f"m{number}", 32_000) for number in range(20))
    service = engine.lend("many", *[Fails(400, {"message": "Bad schema"})] * 20, models=models, per_day=5)
    error = refusal(engine)
    assert (error.status_code, "Bad schema" in error.message) == (400, True)
    assert len(service.requests) == answering.MOST_TRIES
    assert {(each.aside, each.calls.personal) for each in engine.pool.lent()} == {("", 5)}


def test_a_providers_key_is_never_passed_on(engine):
    echo = {"message": f"Wrong: {KEY}"}
    engine.lend("one", Answers(f"Yours is {KEY}"), Fails(400, echo), Fails(401, echo))
    assert engine.chat().choices[0].message.content == "Yours is …"
    errors = [refusal(engine), refusal(engine)]
    assert [(each.status_code, KEY in each.response.text) for each in errors] == [(400, False), (502, False)]


def test_a_model_that_wants_the_newer_limit_gets_it(engine):
    service = engine.lend("one", Fails(400, {"message": "Use 'max_completion_tokens' instead."}), Answers())
    engine.chat(max_tokens=9)
    assert service.requests[1].body == {"model": "m", "messages": HELLO, "max_completion_tokens": 9}


def test_a_service_that_refuses_stream_options_is_asked_once_more_without(engine):
    refuses = Fails(422, {"message": "stream_options: extra inputs are not permitted"})
    service = engine.lend("one", refuses, Says("Fine"), refuses, refuses)
    assert words(engine.chat(stream=True)) == "Fine"
    assert refusal(engine, stream=True).status_code == 400
    assert ["stream_options" in each.body for each in service.requests] == [True, False] * 2


def test_a_subscription_answers_plain_text_through_its_tool_which_a_hang_up_ends(engine, tmp_path, monkeypatch):
    tool = tmp_path / "claude"
    says = "print(json.dumps({'type': 'result', 'is_error': False, 'result': sys.stdin.read()}))"
    tool.write_text(f"#!{sys.executable}\nimport json, sys\n{says}\n")
    tool.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path))
    models = (Model("default", 100_000),)
    sources.keep(engine.home, Source("claude", "claude-code", "subscription", "tool", models, per_day=10))
    assert engine.chat().choices[0].message.content.endswith("Hello")
    turns = [{"role": "system", "content": "Be brief."}, *HELLO]
    assert "<system>\nBe brief.\n</system>" in words(engine.chat(messages=turns, stream=True))
    assert refusal(engine, tools=TOOLS).code == "unsupported_content"
    assert engine.lent("claude").calls.personal == 8
    started = tmp_path / "pid"
    waits = f"open({str(started)!r}, 'x').write(str(os.getpid()))\ntime.sleep(60)"
    tool.write_text(f"#!{sys.executable}\nimport os, time\n{waits}\n")
    with hold_open(engine.passes.port, engine.key):
        pid = int(until(lambda: started.exists() and started.read_text()))
    until(lambda: not is_running(pid))


def test_a_paid_key_comes_last_and_stays_within_its_budget(engine):
    paid = engine.lend("paid", Answers(), Answers(), kind="paid", budget=0.42)
    engine.lend("free", Answers(), per_day=1)
    dearer = {"service_tier": "priority", "web_search_options": {}, "extra_body": {"models": ["dear"]}}
    assert [engine.chat(**dearer).model for _ in range(2)] == ["free/m", "paid/m"]
    assert set(paid.requests[0].body) == {"model", "messages", "max_tokens"}
    assert engine.lent("paid").money.personal == pytest.approx(0.39)
    assert [refusal(engine, model=name).code for name in ("auto", "paid/m")] == ["insufficient_quota"] * 2
    assert refusal(engine, max_tokens=10, n=2).code == "invalid_value"
    assert engine.chat(max_tokens=3000).model == "paid/m"


def test_a_picture_is_not_measured_by_its_bytes(engine):
    def asked(part):
        return {"messages": [{"role": "user", "content": [part]}], "max_tokens": 10}

    picture = asked({"type": "image_url", "image_url": {"url": "data:image/png;base64," + "A" * 500_000}})
    engine.lend("paid", kind="paid", budget=0.1)
    assert refusal(engine, **picture).code == "insufficient_quota"
    assert refusal(engine, **asked({"type": "file", "file": {"file_id": "file-1"}})).code == "unsupported_content"
    free = engine.lend("free", Answers())
    engine.chat(**picture)
    assert free.requests[0].body["messages"] == picture["messages"]


@pytest.mark.parametrize(("stream", "chunks"), [(False, []), (True, []), (True, [delta(content="a")])])
def test_the_swarm_waits_for_a_call_and_hanging_up_ends_it(engine, stream, chunks):
    engine.lend("paid", stalls := Stalls(*chunks), kind="paid", budget=10)
    [choice] = engine.pool.candidates(swarms := Request(100))
    assert not engine.pool.is_personal_first
    with hold_open(engine.passes.port, engine.key, stream=stream):
        assert stalls.was_called.wait(20)
        assert engine.pool.reserve(choice, swarms) is None
        while_reserved = engine.lent("paid").money.personal
    assert stalls.was_dropped.wait(20)
    until(lambda: engine.lent("paid").money.personal > while_reserved)
    assert (engine.lent("paid").aside, engine.lent("paid").money.personal < 9.6) == ("", True)


def test_stopping_the_engine_ends_a_call_and_keeps_the_key(engine):
    engine.lend("one", stalls := Stalls())
    with serving(Pool(engine.home), 0) as passes:
        engine.enter_context(hold_open(passes.port, engine.key))
        assert stalls.was_called.wait(20)
    assert stalls.was_dropped.wait(20)
    assert engine.home.path("endpoint").stat().st_mode & 0o777 == 0o600


def test_what_no_model_can_take_is_refused_with_its_reason(engine):
    assert refusal(engine).code == "no_models"
    engine.lend("one")
    assert isinstance(refusal(engine, model="other"), openai.NotFoundError)
    assert refusal(engine, messages=[{"role": "user", "content": "a" * 100_000}]).code == "context_length_exceeded"
    engine.home.path("usage").write_text("{")
    assert "usage.json is damaged" in refusal(engine).message


def test_bad_requests_get_errors_in_openais_shape(engine, monkeypatch):
    service, key = engine.lend("one"), {"Authorization": f"Bearer {engine.key}"}
    monkeypatch.setattr(endpoint, "MOST_BYTES", 5000)

    def post(content, headers=key, path="/v1/chat/completions"):
        response = engine.http.post(path, content=content, headers=headers)
        assert set(response.json()["error"]) == {"message", "type", "param", "code"}
        return response.status_code, response.json()["error"]["code"]

    good = json.dumps({"messages": HELLO})
    for wrong in (b"Bearer", b"Bearer \xe9", f"Basic {engine.key}", f"Bearer {engine.key}x"):
        assert post(good, {"Authorization": wrong}) == (401, "invalid_api_key")
    assert engine.http.get("/v1/models").status_code == 401
    for body in (b"", b"[]", b"\xff", b"[" * 4000, good[:-1] + ', "top_p": NaN}'):
        assert post(body) == (400, "invalid_json")
    wrong = [{"messages": []}, {"messages": [{"role": "user", "content": [1]}]}, {"max_tokens": -1}, {"stream": "no"}]
    for each in [*wrong, {"model": 1}, {"tools": [{"type": "web_search"}]}]:
        assert post(json.dumps({"messages": HELLO} | each)) == (400, "invalid_value")
    assert post(b" " * 5001) == post(iter([b" " * 3000] * 2)) == (413, "request_too_large")
    assert post(good, path="/v1/responses") == (404, "unknown_url")
    assert service.requests == []


def test_deleting_the_keys_file_revokes_it_and_an_empty_key_admits_nobody(engine):
    engine.home.path("endpoint").unlink()
    assert refusal(engine).status_code == 401
    assert endpoint_key(engine.home) != engine.key
    engine.home.write("endpoint", {"key": ""})
    assert "endpoint.json is damaged" in engine.http.get("/v1/models", headers={"Authorization": "Bearer"}).text
