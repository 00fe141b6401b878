import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from itertools import takewhile
from subprocess import PIPE

from apps.client import journal, projects, settings
from tests.client.web.running import until
from tests.llm.service import KEY, Fails


def test_the_page_takes_both_passes_which_only_the_link_gives(engine):
    def statuses(**headers):
        views = [engine.http.get(path, headers=headers) for path in ("/view/", "/view/join")]
        acts = [engine.http.post(path, headers=headers) for path in ("/act/pause", "/act/join")]
        assert engine.key not in "".join(each.text for each in views)
        return {each.status_code for each in views + acts}

    for token in ("", "é", engine.key):
        assert engine.http.post("/enter", data={"token": token}).status_code == 403
    assert statuses() == statuses(Authorization=f"Bearer {engine.key}") == {403}
    engine.enter()
    assert statuses(**{"Waggle-Pass": ""}) == statuses(Cookie="other=1") == {403}
    assert not settings.load(engine.home).is_paused
    assert engine.key in engine.http.get("/view/").text
    assert engine.key not in engine.http.get("/").text


def test_another_name_or_website_is_refused_even_with_the_passes(engine):
    engine.enter()
    engine.http.headers["Authorization"] = f"Bearer {engine.key}"
    port = engine.passes.port
    hosts = [{"Host": f"rebound.example:{port}"}, {"Host": "127.0.0.1"}]
    origins = [{"Origin": each} for each in ("https://other.example", "null", f"http://127.0.0.1:{port + 1}")]
    for method, path in (("GET", "/"), ("GET", "/view/"), ("GET", "/v1/models"), ("POST", "/act/pause")):
        assert {engine.http.request(method, path, headers=each).status_code for each in hosts + origins} == {403}
        own = engine.http.request(
            method, path, headers={"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
        )
        assert own.is_success
        assert "frame-ancestors 'none'" in own.headers["Content-Security-Policy"]


def test_pausing_changes_no_other_setting(engine):
    engine.enter()
    settings.save(engine.home, settings.Settings(per_day=3))
    for answer, is_paused in (("yes", True), ("no", False)):
        engine.http.post("/act/pause", data={"paused": answer})
        assert settings.load(engine.home) == settings.Settings(per_day=3, is_paused=is_paused)


def test_it_shows_what_is_lent_but_no_key_and_a_damaged_file_spoils_only_its_part(engine):
    engine.enter()
    engine.lend("mine", per_day=50)
    journal.note(engine.home, "answer", sentence="<b>Bold</b>\x1b\ud800", status=["odd"])
    engine.home.path("settings").write_text("[")
    shown = engine.http.get("/view/").text
    for words in ("Calls left today: 50 of 50", "The swarm may use 35", "&lt;b&gt;Bold", "settings.json is damaged"):
        assert words in shown
    assert KEY not in shown
    assert "settings.json is damaged" in engine.http.post("/act/pause").json()["error"]["message"]


def test_a_link_contacts_its_site_only_once_the_person_agrees(engine, service):
    engine.enter()
    service.script.append(Fails(500))
    link = {"link": f"{service.url}/p/chess/"}
    engine.http.get("/join", params=link)
    assert "strangers" in engine.http.get("/view/join", params=link).text
    assert engine.http.get("/act/join", params=link | {"agreed": "on"}).status_code == 405
    assert engine.http.post("/act/join", data=link).json()["error"]["code"] == "not_agreed"
    assert service.requests == []
    assert engine.http.post("/act/join", data=link | {"agreed": "on"}).json()["error"]["code"] == "not_joined"
    assert (len(service.requests), projects.chosen(engine.home)) == (1, [])
    for bad in ("", "javascript:alert(1)", service.url, "http://[/p/a/", "http://a@b.example/p/a/"):
        assert "cannot be joined" in engine.http.get("/view/join", params={"link": bad}).text


def test_a_site_that_gives_no_nectar_says_why(engine, service):
    engine.enter()
    projects.choose(engine.home, projects.Chosen(service.url, "chess", "Chess", is_private=False))
    assert "Chess" in until(lambda: "has no key" in (shown := engine.http.get("/view/").text) and shown)


@contextmanager
def bee(home, port):
    """Gives what it prints up to its first look for work. It cannot import Django."""
    code = "import sys; sys.modules['django'] = None; from apps.cli.main import main; main()"
    line, environment = [sys.executable, "-c", code, "bee", "--port", str(port)], {"WAGGLE_HOME": str(home.folder)}
    with subprocess.Popen(line, env=os.environ | environment, stdout=PIPE, stderr=PIPE, text=True) as process:
        try:
            yield "".join(takewhile(lambda each: "No project is chosen" not in each, process.stdout))
        finally:
            process.send_signal(signal.SIGINT)
            rest = "".join(process.communicate())
    assert (process.returncode, "Traceback" in rest) == (0, False)


def test_the_bee_serves_with_no_project_and_says_what_it_is_doing(engine):
    with bee(engine.home, 0) as printed:
        engine.http.base_url, token = re.search(r"(http://\S+)/#(\S+)", printed).groups()
        engine.enter(token)
        assert "Your bee is running" in engine.http.get("/view/").text
        assert engine.http.get("/v1/models", headers={"Authorization": f"Bearer {engine.key}"}).is_success
        assert engine.key not in printed


def test_the_bee_goes_on_if_its_port_is_taken(engine):
    with bee(engine.home, engine.passes.port) as printed:
        assert "another program has it. Choose another with --port. The lending goes on" in printed
