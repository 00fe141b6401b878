import statistics
import time

import psutil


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
