import json
import statistics
import time

import psutil
from websockets.asyncio.client import connect

# A benchmark of speed asks far more of one app than its default share.
UNLIMITED = {"WAGGLE_QUOTA_HONEY_A_SECOND": str(10**6), "WAGGLE_QUOTA_INSTRUCTIONS_A_MINUTE": str(10**15)}


def percentiles(seconds, prefix=""):
    cuts = statistics.quantiles(seconds, n=100)
    return {f"{prefix}p50_ms": round(cuts[49] * 1000, 2), f"{prefix}p95_ms": round(cuts[94] * 1000, 2)}


def rss_mb(process):
    """Of a process and everything that it started."""
    parent = psutil.Process(process.pid)
    return round(sum(each.memory_info().rss for each in [parent, *parent.children(recursive=True)]) / 2**20)


def time_clicks(sender, watcher, honey, payload, count, *, warm_up=30):
    """Seconds from each send to the watcher's next feed update."""
    seconds = []
    for index in range(warm_up + count):
        start = time.perf_counter()
        number = sender.post(honey, payload(index))
        while not watcher.receive()["feeds"]:
            pass
        seconds.append(time.perf_counter() - start)
        assert sender.reply_to(number)["error"] is None
        sender.messages.clear()
    return seconds[warm_up:]


async def dial(tab):
    """Moves a tab onto an asyncio socket, of which one process can hold hundreds."""
    tab.close()
    headers = {"Cookie": "; ".join(f"{cookie.name}={cookie.value}" for cookie in tab.cookies)}
    address = f"ws://127.0.0.1:{tab.server.port}{tab.setup['socket']}"
    socket = await connect(address, additional_headers=headers, proxy=None, ping_interval=None, compression=None)
    opening = {
        "type": "open",
        "tab": tab.id,
        "since": tab.since,
        "release": tab.setup["release"],
        "user": tab.user["id"],
    }
    await socket.send(json.dumps(opening))
    await socket.send(json.dumps({"type": "page", "page": tab.page, "asked": 1}))
    await socket.recv()
    return socket
