"""A ten-step workflow on PostgreSQL, from being handed in to its committed result, in Waggle and in its peers."""

import asyncio
import json
import os
import subprocess
import sys

from tests.benchmarks._contenders import CONTENDERS, IN_FLIGHT, counting_app, measure_tasks
from tests.benchmarks._measure import UNLIMITED, dial
from tests.server import ROOT, Server, Tab
from tests.services import Postgres

PEERS = ("dbos", "langgraph_each_step", "langgraph_at_exit")


def _in_process(name, database, scratch):
    environment = {"DATABASE_URL": database, "REDIS_URL": "", "WAGGLE_DATA": str(scratch), "LANGSMITH_TRACING": "false"}
    command = [sys.executable, "-m", "tests.benchmarks._contenders", name]
    output = subprocess.check_output(command, cwd=ROOT, env=os.environ | UNLIMITED | environment, timeout=300)
    return {int(clients): figures for clients, figures in json.loads(output.splitlines()[-1]).items()}


async def _through_sockets(tabs):
    idle = asyncio.Queue()
    for tab in tabs:
        idle.put_nowait(await dial(tab))

    async def workflow(number):
        socket = await idle.get()
        honey = {"type": "CountHoney", "payload": {"count": number, "text": "An order"}}
        await socket.send(json.dumps({"type": "honey", "id": number, "honey": honey}))
        [reply] = json.loads(await socket.recv())["messages"]
        idle.put_nowait(socket)
        return reply["page"]["count"]

    return await measure_tasks(workflow)


def run(scratch):
    with Postgres() as postgres:
        postgres.start()
        found = {name: _in_process(name, postgres.new_database(), scratch) for name in CONTENDERS}
        with Server(scratch, DATABASE_URL=postgres.new_database(), **UNLIMITED) as server:
            slug = server.publish(counting_app())
            server.start()
            tabs = [Tab(server, slug) for _client in range(max(IN_FLIGHT))]
            found["waggle_sockets"] = asyncio.run(_through_sockets(tabs))

    def speed(name, clients):
        return found[name][clients]["steps_per_s"]

    # Each peer counts at whichever load suits it best.
    best = {name: max(speed(name, clients) for clients in IN_FLIGHT) for name in PEERS}
    ours = speed("waggle", max(IN_FLIGHT))
    return {
        "vs_fastest_peer": round(ours / max(best.values()), 2),
        "vs_dbos": round(ours / best["dbos"], 2),
        "vs_fastest_peer_by_load": {
            clients: round(speed("waggle", clients) / max(speed(name, clients) for name in PEERS), 2)
            for clients in IN_FLIGHT
        },
        "systems": found,
    }
