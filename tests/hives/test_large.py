"""PostgreSQL, Redis and several processes. tests/hives/test_crash.py kills them under load."""

import asyncio
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.cookiejar import CookieJar
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import psycopg
import pytest

from config.layer import RedisLayer
from tests.apps import END, app_files, dance, note, store
from tests.benchmarks.crash import large_installation
from tests.server import ROOT, Server, Tab
from tests.services import PATIENCE, eventually, free_port

pytestmark = pytest.mark.slow

# It reads and then writes a record of its own, so only the Hive's order can keep a second person out.
TAKE = dance(
    store("look", "get", {"where": {"room": "slot"}}, onSuccess="full", onFail="take"),
    store("full", "get", {"id": "none"}, refuse="Someone has it.", onSuccess=END),
    store("take", "add", {"record": {"room": "slot", "text": "${user.id}"}}),
    input="NextHoney",
)
NOTES = app_files(dances={"AddDance": dance(note("add", "${input.text}")), "TakeDance": TAKE})
# Tests cut the database's connections and take Redis away, and a periodic task may be using either just then.
_CAUSED = re.compile(r"OperationalError|celery\.app\.trace.*django/core/cache/backends/redis", re.DOTALL)


@pytest.fixture(scope="module")
def processes(tmp_path_factory, postgres, redis):
    with large_installation(tmp_path_factory.mktemp("large"), postgres, redis) as running:
        yield running
        for process in running["web"] + running["worker"]:
            entries = re.split(r"^(?=\d{4}-\d\d-\d\d )", process.log.read_text(), flags=re.MULTILINE)
            assert [entry for entry in entries if "Traceback" in entry and not _CAUSED.search(entry)] == []


@pytest.fixture(scope="module")
def notes(processes):
    return processes["web"][0].publish(NOTES)


def refusal(folder, *words, **environment):
    server = Server(folder, **environment)
    ended = subprocess.run(
        server.command(*words), cwd=ROOT, env=server.environment, capture_output=True, text=True, timeout=PATIENCE
    )
    assert ended.returncode == 1
    assert "Traceback" not in ended.stderr
    return ended.stderr


def test_a_hundred_people_on_two_servers_race_for_one_slot_and_one_gets_it(processes):
    web = processes["web"]
    slug = web[0].publish(NOTES)
    with ThreadPoolExecutor(100) as people:
        tabs = list(people.map(lambda index: Tab(web[index % 2], slug), range(100)))
    numbers = [tab.post("NextHoney", {}) for tab in tabs]
    errors = [tab.reply_to(number)["error"] for tab, number in zip(tabs, numbers, strict=True)]
    assert errors.count("Someone has it.") == 99
    winner = tabs[errors.index(None)].user["id"]
    for tab in tabs:
        assert tab.texts() == [winner]
        tab.close()


def test_a_rush_of_pages_shares_a_bounded_number_of_connections(processes, notes):
    server = processes["web"][0]
    with psycopg.connect(server.environment["DATABASE_URL"], autocommit=True) as blocker:
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
        with ThreadPoolExecutor(150) as people:
            with blocker.transaction():
                blocker.execute("LOCK projects_project")
                opener = build_opener(ProxyHandler({}))
                pages = [people.submit(opener.open, f"{server.url}/healthz") for _page in range(150)]
                eventually(lambda: blocker.execute(waiting).fetchone()[0] >= 10)
            assert {page.result().status for page in pages} == {200}
        ours = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
        assert blocker.execute(ours).fetchone()[0] <= 4 * 16


def test_an_imported_release_reloads_the_tabs_of_every_server(processes):
    slug = processes["web"][0].publish(NOTES)
    tabs = [Tab(server, slug) for server in processes["web"]]
    processes["web"][0].publish(NOTES | {"style.css": "p { color: red; }"}, slug)
    assert all(tab.until(lambda tab=tab: tab.heard("reload")) for tab in tabs)


def test_cut_database_connections_are_replaced_without_dropping_a_socket(processes, notes):
    ann, bob = (Tab(server, notes) for server in processes["web"])
    with psycopg.connect(ann.server.environment["DATABASE_URL"], autocommit=True) as admin:
        admin.execute(
            "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity "
            "WHERE datname = current_database() AND state = 'idle' AND query NOT LIKE 'BEGIN%'"
        )
    assert ann.do("GoHoney", text="Still here") is None
    assert bob.until(lambda: "Still here" in bob.texts())


@contextmanager
def killed(redis):
    redis.kill()
    try:
        yield
    finally:
        redis.start()


@contextmanager
def frozen(redis):
    redis.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        redis.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize("away", [killed, frozen])
def test_while_redis_is_away_tabs_open_and_honey_is_kept_to_run_on_its_return(processes, notes, redis, away):
    texts = [f"{away.__name__} {index}" for index in range(20)]
    with away(redis):
        ann, bob = (Tab(server, notes) for server in processes["web"])
        numbers = [ann.post("GoHoney", {"text": text}) for text in texts]
        # A socket takes its frames in order, so this is answered only if none of those is stuck.
        ann.watch({})
    assert [ann.reply_to(number)["error"] for number in numbers] == [None] * 20
    assert bob.until(lambda: bob.texts()[-20:] == texts)


def test_the_layer_resubscribes_says_so_and_keeps_to_its_own_database(own_redis):
    async def listen():
        layer, neighbour = RedisLayer(own_redis.url), RedisLayer(own_redis.url.replace("/0", "/1"))
        channel = await layer.new_channel()
        await layer.group_add("group", channel)
        for number in range(2):
            assert await layer.receive(channel) == {"type": "subscribed"}
            await neighbour.group_send("group", {"type": "foreign"})
            await layer.group_send("group", {"type": "ours", "number": number})
            assert await layer.receive(channel) == {"type": "ours", "number": number}
            own_redis.restart()
        await layer.flush()
        await neighbour.flush()

    # Playwright may be holding this thread's loop.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, asyncio.wait_for(listen(), PATIENCE)).result()


def test_the_listener_on_redis_ends_with_its_loop_at_whatever_step_it_is(redis, monkeypatch):
    monkeypatch.setattr("config.layer._PING_SECONDS", 0.5)

    async def left_running(steps):
        layer, others = RedisLayer(redis.url), asyncio.all_tasks()
        channel = await layer.new_channel()
        await layer.group_add("group", channel)
        assert await layer.receive(channel) == {"type": "subscribed"}
        await layer.group_discard("group", channel)
        for _step in range(steps):
            await asyncio.sleep(0)
        tasks = asyncio.all_tasks() - others
        for task in tasks:
            task.cancel()
        return (await asyncio.wait(tasks, timeout=PATIENCE))[1]

    with ThreadPoolExecutor(1) as thread:
        assert not any(thread.submit(asyncio.run, left_running(steps)).result() for steps in range(8))


def test_failed_sign_ins_on_one_server_count_on_another(processes):
    def attempt(server):
        cookies = CookieJar()
        opener, page = build_opener(ProxyHandler({}), HTTPCookieProcessor(cookies)), f"{server.url}/accounts/login/"
        opener.open(page)
        token = next(cookie.value for cookie in cookies if cookie.name == "csrftoken")
        form = urlencode({"login": "ann", "password": "wrong", "csrfmiddlewaretoken": token})
        try:
            return opener.open(page, form.encode()).read().decode()
        except HTTPError as error:
            return error.read().decode()

    first, second = processes["web"]
    assert not any("Too many" in attempt(first) for _attempt in range(5))
    assert "Too many" in attempt(second)


def test_another_machine_needs_the_same_keys(processes, notes, tmp_path):
    first = processes["web"][0]
    assert "WAGGLE_REGISTRY_KEY" in refusal(tmp_path, "worker", **first.environment)
    keys = {f"WAGGLE_{name.upper()}_KEY": (first.data / f"{name}.key").read_text() for name in ("secret", "registry")}
    with Server(tmp_path, **first.environment, **keys) as other:
        ann = Tab(first, notes)
        assert Tab(other.start(), notes, ann.cookies).user == ann.user


def test_postgresql_without_redis_runs_as_one_process(postgres, tmp_path):
    with Server(tmp_path, DATABASE_URL=postgres.new_database()) as server:
        slug = server.publish(NOTES)
        assert Tab(server.start(), slug).do("GoHoney", text="Alone") is None
        assert not (tmp_path / "waggle.sqlite3").exists()


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("DATABASE_URL", "mysql://ann:hunter2@127.0.0.1/waggle", "DATABASE_URL must look like postgresql://"),
        ("DATABASE_URL", "postgresql://ann:hunter2@127.0.0.1:port/waggle", "DATABASE_URL must look like"),
        ("DATABASE_URL", "postgresql://ann:hunter2@127.0.0.1:{port}/waggle", "cannot use PostgreSQL"),
        ("REDIS_URL", "127.0.0.1", "REDIS_URL must look like redis://"),
        ("REDIS_URL", "redis://:hunter2@127.0.0.1:{port}/0", "cannot use Redis"),
        ("WAGGLE_SECRET_KEY", "hunter2", "64 hex digits"),
        ("WAGGLE_CONNECTIONS", "2", "12 or more"),
    ],
)
def test_a_wrong_setting_gets_a_sentence_that_repeats_no_password(tmp_path, variable, value, advice):
    said = refusal(tmp_path, "serve", "--port", 0, **{variable: value.format(port=free_port())})
    assert advice in said
    assert "hunter2" not in said


@pytest.mark.parametrize("words", [["worker"], ["serve", "--no-worker", "--port", 0]])
def test_separate_workers_are_refused_without_redis(tmp_path, words):
    assert "Set REDIS_URL" in refusal(tmp_path, *words)
