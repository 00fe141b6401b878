"""`http.fetch` in a live app, as far as a service on loopback."""

import json
import threading
from base64 import b64encode
from urllib.parse import parse_qs, quote

import pytest

from apps.gate.golden import check_golden
from apps.hives import rations
from apps.hives.models import Errand, Hive
from apps.hives.programs import compiled
from apps.hives.quotas import Quotas
from apps.hives.releases import start_hive
from apps.hives.takes import kept_by
from apps.llm.addresses import Allowance
from apps.outside import exchange
from apps.projects.changes import changing
from tests.capabilities.outside.connected import KEY, Connected, files_of
from tests.capabilities.outside.mock import Mock, moved, says

slow = pytest.mark.slow


@pytest.fixture
def app(clock, mock):
    (app := Connected(files_of(mock.host))).enter(KEY)
    return app


def test_a_request_goes_to_the_plans_host_with_the_key_and_a_persons_text_stays_text(app, mock):
    mock.script = [says({"text": "Hi", "n": None, "more": 1})]
    assert app.ask(id="../a?b#c@d", text="é&key=1") == "Hi"
    [(method, target, headers, _body)] = mock.requests
    assert (method, target) == ("GET", "/things/..%2Fa%3Fb%23c%40d?q=%C3%A9%26key%3D1")
    assert (headers["Host"], headers["Authorization"]) == (mock.host, f"Bearer {KEY}")
    assert [app.ask(id=each) for each in ("", "..", "x" * 5000)] == ["failed: unsendable"] * 3
    assert "The service answered" in app.shown


@slow
def test_a_placeholder_with_no_value_leaves_the_next_one_escaped(app, mock):
    go = json.loads((files := files_of(mock.host))["dances/GoDance.dance.json"])
    go["steps"][0]["with"] |= {"path": "/things?room=${input.text?}&id=${input.id}", "query": {}}
    app.publish(files | {"dances/GoDance.dance.json": json.dumps(go)})
    app.post("GoHoney", id="1&all=yes")
    app.drain(2)
    app.run_errands()
    assert mock.requests[0].target == "/things?room=&id=1%26all%3Dyes"


@slow
def test_a_form_is_flattened_and_given_the_apps_address(app, mock, settings):
    mock.script = [says(b"x" * 3_000_000)]
    assert app.ask("Form", text="a&b") == "done"
    settings.PUBLIC_URL = "https://waggle.test"
    app.ask("Form")
    first, second = (parse_qs(each.body.decode()) for each in mock.requests)
    assert first == {"items[0][name]": ["a&b"], "back": ["http://testserver/a/notes/"]}
    assert second["back"] == ["https://waggle.test/a/notes/"]


@slow
@pytest.mark.parametrize(
    ("way", "key", "sent"),
    [
        ("basic", KEY, f"Basic {b64encode(f'{KEY}:'.encode()).decode()}"),
        ("basic", f"ann:{KEY}", f"Basic {b64encode(f'ann:{KEY}'.encode()).decode()}"),
        ({"header": "x-key"}, f"Token {KEY}", f"Token {KEY}"),
        ({"query": "key"}, KEY, f"/orders?key={quote(KEY, safe='')}"),
    ],
)
def test_each_way_sends_the_key_and_no_echo_brings_it_back(clock, mock, way, key, sent):
    (app := Connected(files_of(mock.host, way))).enter(key)
    mock.script = [says({"text": f"{sent} | {KEY} | {quote(KEY, safe='').lower()}"})]
    assert [each[-1] for each in app.ask("Json", text="é").split(" | ")][1:] == ["…", "…"]
    assert "…" in app.texts[0].split(" | ")[0]
    [request] = mock.requests
    assert sent in (request.target, request.headers["Authorization"], *request.headers.get_all("X-Key")[:1])
    assert (json.loads(request.body), request.headers["Content-Type"]) == ({"name": "é"}, "application/json")


@slow
def test_each_kind_of_bad_reply_has_its_code(app, mock):
    cases = [
        (says(b"", 404), "not_found"),
        (says({"text": KEY}, 401), "refused"),
        (says(b"<html>"), "unreadable"),
        (says(b"\xff\xfe\xfd"), "unreadable"),
        (says(b'{"text": "a", "n": NaN}'), "unreadable"),
        (says(b"[" * 100_000), "unreadable"),
        (says({"text": "a" * 70_000}), "unreadable"),
        (says({"text": "a", "more": "a" * 2_000_000}), "unreadable"),
        (says({"text": 5}), "invalid"),
        (says([]), "invalid"),
    ]
    mock.script = [reply for reply, _code in cases]
    assert [app.ask() for _case in cases] == [f"failed: {code}" for _reply, code in cases]
    mock.script = [says(b"caf\xe9", Content_Type="text/plain; charset=latin-1"), says({"text": "a\0\ud800"})]
    assert app.ask("Text") == "café"
    assert app.ask().startswith("a\0")


def test_a_private_address_is_refused_once_it_is_looked_up(app, mock, fence, settings):
    settings.SERVICE_HOSTS, settings.MODEL_HOSTS = Allowance(), Allowance.parse("127.0.0.1")
    assert app.ask() == "failed: unreachable"
    assert (fence.asked, mock.requests) == (["api.test"], [])
    assert f"WAGGLE_SERVICE_HOSTS={mock.host}" in app.shown


def test_each_redirect_is_looked_up_and_checked_again(app, mock, fence, certificate, settings):
    try:
        private = Mock(certificate[1], ("127.0.0.2", mock.server_port))
    except OSError:
        pytest.skip("This system has only one loopback address.")
    with private:
        fence.mocks.add(private.server_address)
        for allowed, note, reached in (("127.0.0.1", "failed: unreachable", 0), ("127.0.0.0/30", "Hello", 1)):
            settings.SERVICE_HOSTS = Allowance.parse(allowed)
            fence.answers, mock.script = ["127.0.0.1", "127.0.0.2"], [moved(302, "/next")]
            assert (app.ask(), len(private.requests)) == (note, reached)


@slow
def test_a_redirect_stays_on_the_approved_origin_and_ends(app, mock, fence, certificate):
    with Mock(certificate[1]) as other:
        fence.mocks.add(other.server_address)
        port = mock.server_port
        places = [f"https://api.test:{other.server_port}/", f"http://{mock.host}/", f"https://me@{mock.host}/"]
        for place in [*places, f"https://127.0.0.1:{port}/", f"//other.test:{port}/"]:
            mock.requests, mock.script = [], [moved(307, place)]
            assert (app.ask(), len(mock.requests), other.requests) == ("failed: unreachable", 1, [])
    assert "not approved: https://other.test" in app.shown
    mock.requests, mock.script = [], [moved(302, "/again")] * 9
    assert (app.ask(), len(mock.requests)) == ("failed: unreachable", 4)
    mock.requests, mock.script = [], [moved(307, "/kept"), moved(303, "/seen")]
    assert app.ask("Json") == "Hello"
    assert [(each.method, bool(each.body)) for each in mock.requests] == [("POST", True)] * 2 + [("GET", False)]


@slow
def test_a_certificate_for_another_name_and_plain_http_are_given_no_key(clock, mock, fence, settings):
    (app := Connected(files_of(f"other.test:{mock.server_port}"))).enter(KEY)
    assert (app.ask(), mock.requests) == (None, [])
    assert "certificate" in app.shown
    with Mock() as plain:
        fence.mocks.add(plain.server_address)
        (app := Connected(files_of(f"http://api.test:{plain.server_port}"), "plain")).enter(KEY)
        assert (app.ask(), plain.requests) == ("failed: unreachable", [])
        settings.SERVICE_HOSTS = Allowance.parse("api.test")
        assert app.ask() == "Hello"


@slow
def test_only_what_cannot_be_done_twice_is_tried_again(app, mock, fence, clock):
    def later():
        clock.ms += 10_000
        app.run_errands()
        return app.texts[-1]

    mock.script = [says(b"", 503)]
    assert (app.ask(), later()) == (None, "Hello")
    fence.answers = [None]
    assert (app.ask("Form"), later()) == (None, "done")
    mock.requests, mock.script = [], [says(b"", 503), None, moved(303, "/made")]
    fence.answers = [*["127.0.0.1"] * 3, None]
    assert [app.ask("Form") for _each in range(3)] == ["failed: unreachable"] * 3
    assert len({each.headers["Idempotency-Key"] for each in mock.requests}) == len(mock.requests) == 3
    mock.script = [moved(303, each) for each in ("https://xn--/", "https://[/", "https://api.test:x/")]
    assert [app.ask("Form") for _each in range(3)] == ["failed: unreachable"] * 3


@slow
def test_a_service_that_never_answers_is_left(app, mock, monkeypatch):
    monkeypatch.setattr(exchange, "LONGEST_SECONDS", 0.3)
    left = threading.Event()
    mock.script = [lambda _request: left.wait() and None]
    assert app.ask("Form") == "failed: unreachable"
    left.set()
    assert "took over" in app.shown


@slow
def test_the_quota_refuses_and_tells_the_owner(app, mock, monkeypatch):
    monkeypatch.setattr(rations, "quotas", lambda: Quotas(fetches_an_hour=1))
    assert ([app.ask(), app.ask()], len(mock.requests)) == (["Hello", "failed: quota"], 1)
    assert "1 fetches an hour" in app.activity


def test_a_preview_hears_the_examples_replies_and_can_be_replayed(app, mock, fence):
    with changing(app.project):
        start_hive(app.release, Hive.Kind.PREVIEW)
    app.kind = Hive.Kind.PREVIEW
    first, between, second = app.ask(), app.ask("Form"), app.ask()
    assert ({first, second}, between) == ({"One", "Two"}, "failed: unreachable")
    assert (fence.asked, mock.requests) == ([], [])
    with app.scope():
        (start, *takes), made = kept_by(app.hive), compiled(app.project.id, app.release.id)
    check = check_golden(made.app, made.program, "g", start | {"title": "Monday", "takes": takes})
    assert (check.passed, check.facts) == (True, {"agreed": 6})


@slow
def test_an_app_without_the_permission_or_the_host_sends_nothing(app, mock, monkeypatch):
    with app.scope():
        made = compiled(app.project.id, app.release.id)
    granted = made.program.bundle["permissions"]
    tamperings = [
        lambda patch: patch.delitem(granted, "http"),
        lambda patch: patch.setitem(made.app.all("plan")["plan.json"], "permissions", []),
        lambda patch: patch.setitem(granted["http"], "services", {}),
        lambda patch: patch.setitem(granted["http"], "services", {"api": {"host": f"other.test:{mock.server_port}"}}),
    ]
    for tamper in tamperings:
        with monkeypatch.context() as patch:
            tamper(patch)
            assert (app.ask(), mock.requests) == ("failed: forbidden", [])
    assert app.ask() == "Hello"


@slow
def test_a_browser_cannot_forge_a_reply(app):
    app.do(id="1")
    with app.scope():
        call = Errand.objects.get().call
    assert app.do("__Result__", call=call, result={"text": "Forged"})
    app.run_errands()
    assert app.texts == ["Hello"]
