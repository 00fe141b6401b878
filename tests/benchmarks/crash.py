"""Honey through real sockets, while everything that carries it is killed with SIGKILL and started again."""

import random
import shutil
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress

from tests.ledger import LEDGER, TIMER_MS, Client, audit
from tests.server import Server, Tab
from tests.services import Postgres, Redis, eventually

HONEY = 10_000
KINDS = ["postgres", "redis", "worker", "web"]
# Each round kills one process of every kind that it names. Two of a kind are all that there are.
ROUNDS = [
    *[[kind] for kind in KINDS] * 3,
    ["worker", "worker"],
    ["web", "web"],
    ["postgres", "redis"],
    ["postgres", "redis", "worker", "worker", "web", "web"],
] * 3


@contextmanager
def loading(servers, slugs, clients_each):
    clients = [Client(servers, slug) for slug in slugs for _client in range(clients_each)]
    for client in clients:
        client.start()
    try:
        yield clients
    finally:
        for client in clients:
            client.stopped = True
        for client in clients:
            client.join()


def _answered(clients):
    return sum(len(client.acknowledged) + len(client.refusals) for client in clients)


def _allow(clients, total):
    for index, client in enumerate(clients):
        client.allowed = (total + index) // len(clients)


def _wait_for_answers(clients, count):
    """Gives up only when nothing at all has been answered for a long while."""
    while (before := _answered(clients)) < count:
        eventually(lambda: _answered(clients) > before)


def _settle(server, clients):
    """Lets timers fire and feeds arrive. Whatever never does shows in the audit."""
    expected = Counter()
    for client in clients:
        expected[client.slug] += len(client.expected)
    with suppress(TimeoutError):
        eventually(lambda: all(each.counter and each.counter[0]["rank"] >= expected[each.slug] for each in clients))
    time.sleep(TIMER_MS * 2 / 1000)
    return audit(server, clients)


def _kill_and_restart(kinds, processes):
    victims = [each for kind, count in Counter(kinds).items() for each in random.sample(processes[kind], count)]
    for victim in victims:
        victim.kill()
    time.sleep(random.uniform(0, 0.5))
    # Waggle refuses to start without its services.
    for service in [each for each in victims if not isinstance(each, Server)]:
        service.start()
    for launched in [each.launch() for each in victims if isinstance(each, Server)]:
        launched.ready()


def storm(processes, rounds, *, honey, apps, clients_each):
    """`processes` are running, and listed by kind. Each round gets an equal share of the Honey, and strikes amid it."""
    web = processes["web"]
    slugs = [web[0].publish(LEDGER) for _app in range(apps)]
    kills, under_load = Counter(), 0
    with loading(web, slugs, clients_each) as clients:
        for index, kinds in enumerate(rounds):
            share = honey / len(rounds)
            _wait_for_answers(clients, int(share * index))
            _allow(clients, round(share * (index + 1)))
            _wait_for_answers(clients, int(share * (index + random.uniform(0.05, 0.5))))
            under_load += len(kinds) * any(client.unanswered for client in clients)
            _kill_and_restart(kinds, processes)
            kills.update(kinds)
            print(f"{_answered(clients)} answered; killed {', '.join(kinds)}", file=sys.stderr)
        _wait_for_answers(clients, honey)
        return _settle(web[0], clients) | {
            "acknowledged": sum(len(client.acknowledged) for client in clients),
            "refused": sum(len(client.refusals) for client in clients),
            "resent": sum(client.resent for client in clients),
            "kills": kills.total(),
            "kills_under_load": under_load,
            "kills_by_kind": dict(kills),
        }


@contextmanager
def large_installation(folder, postgres, redis):
    """Two web processes and two workers, all started at once on an empty database. Yields the processes by kind."""
    with ExitStack() as stack:
        first = Server(folder, DATABASE_URL=postgres.new_database(), REDIS_URL=redis.url)
        web = [stack.enter_context(each).launch("serve", "--no-worker") for each in (first, first.another())]
        workers = [stack.enter_context(first.worker()).launch() for _worker in range(2)]
        for each in web + workers:
            each.ready()
        yield {"web": web, "worker": workers, "postgres": [postgres], "redis": [redis]}


def control(folder):
    """Does real damage, which the audit must find: one Honey sent again under a new id, and a stale backup restored."""
    (folder / "data").mkdir(parents=True)
    with Server(folder / "data") as server:
        slug = server.publish(LEDGER)
        with loading([server.start()], [slug], 1) as clients:
            _allow(clients, 10)
            _wait_for_answers(clients, 10)
            clean = _settle(server, clients)
            Tab(server, slug, page={"room": ""}).do("MarkHoney", text="1", room=clients[0].tab.id)
            doubled = audit(server, clients)
            server.kill()
            shutil.copytree(server.data, folder / "backup")
            server.start()
            _allow(clients, 13)
            _wait_for_answers(clients, 13)
        server.kill()
        shutil.rmtree(server.data)
        (folder / "backup").rename(server.data)
        return {
            "undamaged": clean["lost"] + clean["duplicated"],
            "duplicated_of_1": doubled["duplicated"],
            "lost_of_3": audit(server.start(), clients)["lost"],
        }


def run(scratch):
    began = time.monotonic()
    with (
        Postgres() as postgres,
        Redis() as redis,
        large_installation(scratch, postgres.start(), redis.start()) as processes,
    ):
        figures = storm(processes, ROUNDS, honey=HONEY, apps=2, clients_each=5)
    return figures | {"seconds": round(time.monotonic() - began), "control": control(scratch / "control")}
