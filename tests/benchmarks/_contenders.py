"""One system of the `dances` benchmark, in a process of its own: `python -m tests.benchmarks._contenders NAME`.

Every one runs the same ten steps, each of which adds one to a count, on the database in DATABASE_URL.
"""

import asyncio
import itertools
import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

from tests.apps import NUMBER, TEXT, app_files, bee, dance, shape, step, store
from tests.benchmarks._measure import percentiles

STEPS = 10
IN_FLIGHT = (1, 8, 32)
SECONDS = 3
POOL = max(IN_FLIGHT) + 2

COUNT = shape("count", "text", count=NUMBER, text=TEXT)


def counting_app():
    """TenDance is ten Bees. In StoreDance, two of the ten steps add a record and update it."""
    files = bee("AddOneBee", "return { count: payload.count + 1, text: payload.text };", "CountHoney", "CountHoney")
    test = {"description": "Adds", "input": {"count": 1, "text": ""}, "output": {"count": 2, "text": ""}}
    files["bees/AddOneBee/tests.json"] = {"examples": [test]}
    bees = [step(f"s{n}", "AddOneBee") for n in range(STEPS)]
    stored = [
        step("s0", "AddOneBee", "${input}"),
        store("add", "add", {"record": {"text": "${input.text}", "rank": "${steps.s0.count}"}}),
        *bees[1:8],
        store("update", "update", {"id": "${steps.add.record.id}", "set": {"rank": "${steps.s7.count}"}}),
    ]
    dances = {
        "TenDance": dance(*bees, input="CountHoney", setsPage={"count": "${steps.s9.count}"}),
        "StoreDance": dance(*stored, input="StoreHoney", setsPage={"count": "${steps.s7.count}"}),
    }
    honey, page = {"CountHoney": COUNT, "StoreHoney": COUNT}, (shape(count=NUMBER), {})
    return app_files(dances=dances, honey=honey, files=files, page=page, feeds={})


def _figures(latencies, seconds):
    return {"steps_per_s": round(len(latencies) * STEPS / seconds), **percentiles(latencies)}


def measure_threads(workflow):
    """`workflow(n)` starts from a count of n, and returns the final count once that is committed."""
    numbers = itertools.count()

    def keep_busy(until):
        latencies = []
        while (start := time.perf_counter()) < until:
            assert workflow(number := next(numbers)) == number + STEPS
            latencies.append(time.perf_counter() - start)
        return latencies

    def load(clients, seconds):
        start = time.perf_counter()
        with ThreadPoolExecutor(clients) as threads:
            latencies = list(itertools.chain(*threads.map(keep_busy, [start + seconds] * clients)))
        return _figures(latencies, time.perf_counter() - start)

    load(max(IN_FLIGHT), 1)
    return {clients: load(clients, SECONDS) for clients in IN_FLIGHT}


async def measure_tasks(workflow, adds=STEPS):
    """The same, for a system whose clients are coroutines."""
    numbers = itertools.count()

    async def keep_busy(until):
        latencies = []
        while (start := time.perf_counter()) < until:
            assert await workflow(number := next(numbers)) == number + adds
            latencies.append(time.perf_counter() - start)
        return latencies

    async def load(clients, seconds):
        start = time.perf_counter()
        latencies = await asyncio.gather(*(keep_busy(start + seconds) for _client in range(clients)))
        return _figures(list(itertools.chain(*latencies)), time.perf_counter() - start)

    await load(max(IN_FLIGHT), 1)
    return {clients: await load(clients, SECONDS) for clients in IN_FLIGHT}


def dbos():
    from dbos import DBOS

    @DBOS.step()
    def add_one(state):
        return {"count": state["count"] + 1, "text": state["text"]}

    @DBOS.workflow()
    def ten(state):
        for _step in range(STEPS):
            state = add_one(state)
        return state

    config = {"name": "bench", "system_database_url": os.environ["DATABASE_URL"], "sys_db_pool_size": POOL}
    DBOS(config=config | {"log_level": "ERROR", "run_admin_server": False, "enable_otlp": False})
    DBOS.launch()
    return measure_threads(lambda number: ten({"count": number, "text": "An order"})["count"])


def langgraph(durability):
    from langgraph.checkpoint.postgres import PostgresSaver
    from langgraph.graph import END, START, StateGraph
    from psycopg.rows import dict_row
    from psycopg_pool import ConnectionPool

    class State(TypedDict):
        count: int
        text: str

    graph, names = StateGraph(State), [f"s{n}" for n in range(STEPS)]
    for name in names:
        graph.add_node(name, lambda state: {"count": state["count"] + 1})
    for edge in itertools.pairwise([START, *names, END]):
        graph.add_edge(*edge)
    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    saver = PostgresSaver(ConnectionPool(os.environ["DATABASE_URL"], max_size=POOL, kwargs=options, open=True))
    saver.setup()
    compiled = graph.compile(checkpointer=saver)

    def workflow(number):
        config = {"configurable": {"thread_id": str(number)}}
        return compiled.invoke({"count": number, "text": "An order"}, config, durability=durability)["count"]

    return measure_threads(workflow)


def waggle(honey, adds):
    """As in a socket's consumer: a Honey goes to the intake, and its reply is heard from the commit's announcement."""
    from apps.cli.main import set_up

    set_up(None)
    from channels.layers import get_channel_layer

    from apps.accounts.owner import site_owner
    from apps.cli.worker import start_worker
    from apps.hives.commits import group_of
    from apps.hives.intake import intake_for
    from apps.hives.models import Hive
    from apps.projects.scope import in_projects
    from apps.runtime.hive import Envelope
    from apps.swarm.founding import import_app
    from tests.gate.written import check_as_written

    files = counting_app()
    import_app(files=files, checks=check_as_written(files), slug="count", by=site_owner())
    hive = Hive._base_manager.get()
    start_worker()
    user, replies = {"id": "ann", "name": "", "role": "visitor"}, {}

    async def listen(layer, channel):
        while True:
            for _to, body in json.loads((await layer.receive(channel))["text"])[3]:
                replies.pop(body["id"]).set_result(body["page"]["count"])

    async def workflow(number):
        reply = replies[number] = asyncio.get_running_loop().create_future()
        payload = {"count": number, "text": "An order"}
        assert intake_for(hive).offer(Envelope({"type": honey, "payload": payload}, user, "tab:ann:1", number), None)
        return await asyncio.wait_for(reply, 60)

    async def main():
        layer = get_channel_layer()
        await layer.group_add(group_of(hive.id), channel := await layer.new_channel())
        listener = asyncio.create_task(listen(layer, channel))
        figures = await measure_tasks(workflow, adds)
        listener.cancel()
        return figures

    with in_projects(hive.project_id):
        return asyncio.run(main())


CONTENDERS = {
    "waggle": lambda: waggle("CountHoney", STEPS),
    "waggle_store": lambda: waggle("StoreHoney", STEPS - 2),
    "dbos": dbos,
    "langgraph_each_step": lambda: langgraph("sync"),
    "langgraph_at_exit": lambda: langgraph("exit"),
}

if __name__ == "__main__":
    print(json.dumps(CONTENDERS[sys.argv[1]]()), flush=True)
    # Each system leaves threads running.
    os._exit(0)
